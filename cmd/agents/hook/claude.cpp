#include <nlohmann/json.hpp>

#include "cmd/agents/hook/claude_tool_call.hpp"
#include "cmd/agents/hook/claude_wake.hpp"
#include "cmd/agents/hook/ledger.hpp"
#include "store/base/format.hpp"
#include "store/base/strings.hpp"

// The plugin and the settings of --print-config run the same steps, and a user may have both.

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
  // A second hook would take this same event for the reply to what the first has just offered.
  if (!call.plugin && ledger.pluginSawPrompt()) return;
  ledger.endTurn();
  ledger.offerToContinue(asContext(call.event));
}

void leaveClaude(const HookCall& call) {
  endConversation(call);
  if (call.hostProcess) call.conversation.leaveHost(*call.hostProcess);
  closeLedger(call);
}

int answerClaude(HookCall& call) {
  constexpr int kWakeTheAgent = 2;
  if (call.rewake) return claudeCanBeWoken() && ringWhenDue(call) ? kWakeTheAgent : 0;
  const std::string event = call.event.name();
  // What SessionStart adds is dropped unless a prompt follows, so it is left to that prompt.
  if (event == "SessionStart") {
    if (call.hostProcess) call.conversation.enterHost(*call.hostProcess);
  }
  if (event == "UserPromptSubmit" && call.event.text("agent_id").empty()) offerAtPrompt(call);
  if (event == "PreToolUse") addCallContext(call);
  if (event == "Stop") offerAtStop(call);
  if (event == "SessionEnd") leaveClaude(call);
  return 0;
}

std::string claudeSettings(const std::string& command) {
  constexpr int kWeekSeconds = 7 * 24 * 3600;
  Json settings = hookSettings(command);
  for (const char* event : {"SessionStart", "Stop"}) {
    // With exec the host is the waiter's parent, whose end it can see.
    settings["hooks"][event][0]["hooks"].push_back(
        {{"type", "command"},
         {"command", formatted("exec {} --rewake", command)},
         {"asyncRewake", true},
         {"timeout", kWeekSeconds}});
  }
  return settingsText(settings);
}

}  // namespace

const Host kClaude{.name = "claude",
                   .contextBytes = 10'000,
                   .promptKey = "prompt_id",
                   .process = claudeProcess,
                   .isModelReply = isClaudeReply,
                   .answer = answerClaude,
                   .settings = claudeSettings};

}  // namespace bg
