
#include "cmd/agents/hook/handover.hpp"
#include "cmd/agents/hook/steps.hpp"
#include "cmd/cli/console.hpp"

// The plugins of opencode and Pi deliver, and stop tasks, by themselves. They make up these events
// to take part in the handover, and add to the conversation whatever is printed.

namespace bg {
namespace {

void endScriptConversation(const HookCall& call) {
  const std::string reason = call.event.text("reason");
  if (reason == "clear" && clearSeat(call)) return;
  const Leaving leaving = leaveSeat(call);
  if (reason == "quit") tellOfLeaving(call, leaving);
}

int answerScript(HookCall& call) {
  const std::string event = call.event.name();
  if (event == "SessionEnd") {
    endScriptConversation(call);
    return 0;
  }
  const Conversation& conversation = call.conversation;
  Database database(conversation.home(), Database::Access::Existing, kHookLockPatience);
  if (event == "SessionStart") takeSeat(call);
  if (event == "PostCompact") print(runningLine(database, conversation.owner()));
  if (event == "UserPromptSubmit") {
    inheritAtPrompt(call, database);
    const DueRemarks remarks = dueRemarks(database, conversation);
    print(remarks.text);
    flushOutput();
    for (const std::string& name : remarks.names) conversation.forget(name);
  }
  return 0;
}

}  // namespace

const Host kOpencode{.name = "opencode", .process = parentProcess, .answer = answerScript};
const Host kPi{.name = "pi", .process = parentProcess, .answer = answerScript};

}  // namespace bg
