#include <nlohmann/json.hpp>

#include "cmd/agents/hook/claude_tool_call.hpp"
#include "cmd/agents/hook/claude_wake.hpp"
#include "cmd/agents/hook/ledger.hpp"
#include "store/base/strings.hpp"

namespace bg {
namespace {

std::optional<Process> claudeProcess() {
  return findProcess(static_cast<int>(toInteger(environmentValue("CLAUDE_PID")).value_or(0)));
}

bool isClaudeReply(std::string_view line) {
  if (line.find("\"assistant\"") == std::string_view::npos) return false;
  const Json entry = Json::parse(line, nullptr, false);
  if (!entry.is_object() || entry.value("type", Json()) != "assistant") return false;
  // The host writes entries of its own in the model's place, as for a request that failed.
  return entry.value("isSidechain", Json()) != true &&
         entry.value("/message/model"_json_pointer, Json()) != "<synthetic>";
}

void offerAtStop(const HookCall& call) {
  Database database(call.conversation.home(), Database::Access::Existing, kHookLockPatience);
  Ledger ledger(call, database);
  ledger.endTurn();
  ledger.offerToContinue(asContext(call.event));
}

int answerClaude(HookCall& call) {
  constexpr int kWakeTheAgent = 2;
  if (call.rewake) return claudeCanBeWoken() && ringWhenDue(call) ? kWakeTheAgent : 0;
  const std::string event = call.event.name();
  if (event == "UserPromptSubmit" && call.event.text("agent_id").empty()) offerAtPrompt(call);
  if (event == "PreToolUse") addCallContext(call);
  if (event == "Stop") offerAtStop(call);
  if (event == "SessionEnd") endConversation(call);
  return 0;
}

}  // namespace

const Host kClaude{.name = "claude",
                   .contextBytes = 10'000,
                   .promptKey = "prompt_id",
                   .process = claudeProcess,
                   .isModelReply = isClaudeReply,
                   .answer = answerClaude};

}  // namespace bg
