#include "cmd/agents/hook/steps.hpp"

#include <nlohmann/json.hpp>

#include "cmd/cli/console.hpp"

namespace bg {
namespace {

using Content = NotificationBundle::Content;

void printReply(const Json& reply) {
  printLine(jsonText(reply));
  flushOutput();
}

}  // namespace

void printContext(const HookEvent& event, const std::string& text) {
  printReply(
      {{"hookSpecificOutput", {{"hookEventName", event.name()}, {"additionalContext", text}}}});
}

void handOver(const HookEvent& event, Content content, const NotificationBundle& bundle) {
  if (content == Content::All || content == Content::Waking)
    return printContext(event, bundle.text);
  printReply({{"decision", "block"}, {"reason", bundle.text}});
}

Content contentOfBlock(const Conversation& conversation) {
  return conversation.continuations() == 0 ? Content::AsUser : Content::EndsAsUser;
}

bool deliver(const HookCall& call, Content content) {
  const Conversation& conversation = call.conversation;
  Database database(conversation.home(), Database::Access::Existing, kHookLockPatience);
  Inbox inbox = Inbox::settleAndOpen(database, conversation.owner(), Inbox::Mode::Claim);
  const DueRemarks remarks = dueRemarks(database, conversation);
  const NotificationBundle bundle =
      bundleNotifications(inbox, content, call.host.contextBytes, remarks.text);
  if (bundle.text.empty()) return false;
  handOver(call.event, content, bundle);
  if (!bundle.keys.empty()) inbox.acknowledge(bundle.keys);
  for (const std::string& name : remarks.names) conversation.forget(name);
  return true;
}

void addContext(const HookCall& call) {
  call.conversation.resetContinuations();
  deliver(call, Content::All);
}

void continueTurn(const HookCall& call) {
  const Conversation& conversation = call.conversation;
  if (conversation.continuations() < kMostContinuations &&
      deliver(call, contentOfBlock(conversation))) {
    conversation.countContinuation();
  } else {
    conversation.resetContinuations();
  }
}

void remindOfRunning(const HookCall& call) {
  Database database(call.conversation.home(), Database::Access::Existing, kHookLockPatience);
  const std::string line = runningLine(database, call.conversation.owner());
  if (!line.empty()) printContext(call.event, line);
}

}  // namespace bg
