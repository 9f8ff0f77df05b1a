#include <nlohmann/json.hpp>

#include "cmd/hook/claude_ledger.hpp"
#include "cmd/hook/claude_tool_call.hpp"
#include "cmd/hook/claude_wake.hpp"
#include "store/base/format.hpp"

// The plugin and the settings of --print-config run the same steps, and a user may have both.

namespace bg {
namespace {

void offerAtPrompt(const HookCall& call) {
  call.conversation.resetContinuations();
  Database database(call.conversation.home(), Database::Access::Existing, kHookLockPatience);
  Ledger ledger(call, database);
  ledger.beginPrompt();
  ledger.offer(Parcel::Content::All);
}

void offerAtStop(const HookCall& call) {
  const Conversation& conversation = call.conversation;
  Database database(conversation.home(), Database::Access::Existing, kHookLockPatience);
  Ledger ledger(call, database);
  // A second hook would take this same event for the reply to what the first has just offered.
  if (!call.plugin && ledger.pluginSawPrompt()) return;
  ledger.endTurn();
  // A ring that is under way will start a turn, and should not find it empty.
  if (!ledger.ringIsUnderWay() && conversation.continuations() < kMostContinuations &&
      ledger.offer(Parcel::Content::Waking)) {
    conversation.countContinuation();
  } else {
    conversation.resetContinuations();
  }
}

void leaveClaude(const HookCall& call) {
  endConversation(call);
  if (const std::optional<Process> host = claudeProcess()) call.conversation.leaveHost(*host);
  if (!tryOpen(call.conversation.ledgerPath(), O_RDONLY)) return;
  // If the host's patience ends first, the ledger is settled when the conversation is resumed.
  Database database(call.conversation.home(), Database::Access::Existing, 300ms);
  Ledger(call, database).close();
}

int answerClaude(HookCall& call) {
  constexpr int kWakeTheAgent = 2;
  if (call.rewake) return claudeCanBeWoken() && ringWhenDue(call) ? kWakeTheAgent : 0;
  const std::string event = call.event.name();
  // What SessionStart adds is dropped unless a prompt follows, so it is left to that prompt.
  if (event == "SessionStart") {
    if (const std::optional<Process> host = claudeProcess()) call.conversation.enterHost(*host);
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

const Host kClaude{"claude", 10'000, answerClaude, claudeSettings};

}  // namespace bg
