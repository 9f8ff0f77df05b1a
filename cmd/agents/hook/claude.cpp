#include <nlohmann/json.hpp>

#include "cmd/agents/hook/claude_tool_call.hpp"
#include "cmd/agents/hook/claude_wake.hpp"
#include "cmd/agents/hook/handover.hpp"
#include "cmd/agents/hook/ledger.hpp"
#include "store/base/strings.hpp"

namespace bg {
namespace {

std::optional<Process> claudeProcess() {
  return findProcess(static_cast<int>(toInteger(environmentValue("CLAUDE_PID")).value_or(0)));
}

bool isClaudeReply(const Json& entry) {
  if (entry.value("type", Json()) != "assistant") return false;
  // The host writes entries of its own in the model's place, as for a request that failed.
  return entry.value("isSidechain", Json()) != true &&
         entry.value("/message/model"_json_pointer, Json()) != "<synthetic>";
}

void offerAtStop(const HookCall& call) {
  Database database(call.conversation.home(), Database::Access::Existing, kHookLockPatience);
  Ledger ledger(call, database);
  ledger.endTurn();
  ledger.offerToContinue(NotificationBundle::Content::Waking);
}

void startClaudeSession(const HookCall& call) {
  if (call.event.text("source") == "compact") return remindOfRunning(call);
  takeSeat(call);
  Database database(call.conversation.home(), Database::Access::Existing, kHookLockPatience);
  inheritFromWindow(call, database);
}

/// Whether this cause of a conversation's start or end puts one in another's place.
bool keepsWindow(std::string_view cause) {
  return cause == "clear" || cause == "resume";
}

int answerClaude(HookCall& call) {
  constexpr int kWakeTheAgent = 2;
  const std::string event = call.event.name();
  // In both hooks of the event, since either may be the first to look for tasks to take over.
  if (event == "SessionStart" && keepsWindow(call.event.text("source"))) clearOtherSeats(call);
  if (call.rewake) return claudeCanBeWoken() && ringWhenDue(call) ? kWakeTheAgent : 0;
  if (event == "UserPromptSubmit" && call.event.text("agent_id").empty()) offerAtPrompt(call);
  if (event == "PreToolUse") addCallContext(call);
  if (event == "Stop") offerAtStop(call);
  if (event == "SessionStart" && call.event.text("agent_id").empty()) startClaudeSession(call);
  if (event == "SessionEnd") {
    endConversation(call, keepsWindow(call.event.text("reason")) ? Ending::Cleared : Ending::Left);
  }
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
