#include "cmd/agents/hook/steps.hpp"

#include <nlohmann/json.hpp>

#include "cmd/cli/console.hpp"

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
  const NotificationBundle bundle = bundleNotifications(inbox, content, call.host.contextBytes,
                                                        stoppedLine(database, conversation));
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

}  // namespace bg
