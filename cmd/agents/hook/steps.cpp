#include "cmd/agents/hook/steps.hpp"

#include <nlohmann/json.hpp>

#include "cmd/cli/console.hpp"
#include "runtime/control/stop.hpp"

namespace bg {
namespace {

void printReply(const Json& reply) {
  printLine(jsonText(reply));
  flushOutput();
}

}  // namespace

HandOver asContext(const HookEvent& event) {
  return [name = event.name()](const NotificationBundle& bundle) {
    printReply(
        {{"hookSpecificOutput", {{"hookEventName", name}, {"additionalContext", bundle.text}}}});
  };
}

HandOver asBlock() {
  return [](const NotificationBundle& bundle) {
    printReply({{"decision", "block"}, {"reason", bundle.textWithoutOutput}});
  };
}

bool deliver(const HookCall& call, NotificationBundle::Content content, const HandOver& handOver) {
  const Conversation& conversation = call.conversation;
  Database database(conversation.home(), Database::Access::Existing, kHookLockPatience);
  Inbox inbox = Inbox::settleAndOpen(database, conversation.owner(), Inbox::Mode::Claim);
  const NotificationBundle bundle =
      bundleNotifications(inbox, content, call.contextBytes, stoppedLine(database, conversation));
  if (bundle.text.empty()) return false;
  handOver(bundle);
  if (!bundle.ids.empty()) inbox.acknowledge(bundle.ids);
  conversation.forgetStopped();
  return true;
}

void addContext(const HookCall& call) {
  call.conversation.resetContinuations();
  deliver(call, NotificationBundle::Content::All, asContext(call.event));
}

void continueTurn(const HookCall& call, const HandOver& handOver) {
  const Conversation& conversation = call.conversation;
  const auto counted = [&](const NotificationBundle& bundle) {
    conversation.countContinuation();
    handOver(bundle);
  };
  if (conversation.continuations() >= kMostContinuations ||
      !deliver(call, NotificationBundle::Content::Waking, counted)) {
    conversation.resetContinuations();
  }
}

void endConversation(const HookCall& call) {
  const Conversation& conversation = call.conversation;
  conversation.end();
  // An owner that $BG_OWNER names may have tasks that are not this conversation's.
  if (conversation.owner() != call.event.conversationId()) return;
  Database database(conversation.home());
  const TaskIds ids = shutdownTargets(database, conversation.owner());
  // The host allows about a second.
  requestStop(database, ids, {.shutdown = true, .markPatience = 300ms});
  conversation.noteStopped(ids);
}

Json hookSettings(const std::string& command) {
  // Enough to settle a lost Slurm task while its controller is silent.
  constexpr int kReplySeconds = 30;
  Json events;
  for (const std::string event : {"SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"}) {
    const Json hook{{"type", "command"},
                    {"command", command},
                    {"timeout", event == "SessionEnd" ? 1 : kReplySeconds}};
    events[event].push_back({{"hooks", Json::array({hook})}});
  }
  return {{"hooks", events}};
}

std::string settingsText(const Json& settings) {
  return settings.dump(2, ' ', false, Json::error_handler_t::replace);
}

}  // namespace bg
