#include "cmd/agents/hook/claude_wake.hpp"

#include <unistd.h>

#include "cmd/agents/hook/handover.hpp"
#include "cmd/agents/hook/wake_check.hpp"
#include "runtime/wait/inbox_watch.hpp"

namespace bg {

bool claudeCanBeWoken() {
  return environmentValue("CLAUDE_CODE_SESSION_ATTENDED") != "0" &&
         environmentValue("CLAUDE_CODE_ENTRYPOINT") != "sdk-cli";
}

bool ringWhenDue(HookCall& call) {
  Conversation& conversation = call.conversation;
  const std::string& owner = conversation.owner();
  const std::optional<Process> parent = findProcess(getppid());
  const Fd parentExit = parent ? parent->open() : Fd();
  Database database(conversation.home());
  // The bell changes hands under the ledger's lock, so that no waiter is turned away by one that
  // has already decided to leave.
  {
    Ledger ledger(call, database);
    if (call.event.name() == "UserPromptSubmit" && call.event.text("agent_id").empty()) {
      ledger.expectPrompt();
      inheritAtPrompt(call, database);
    }
    if (call.event.name() == "SessionStart") inheritFromWindow(call, database);
    if (!conversation.takeBell(parent.value_or(Process{}))) return false;
  }

  // What ended while the user was away waits for their first prompt. A turn that began at once
  // would be cut short by a user who only looks in.
  const Keys passedOver =
      call.event.text("source") == "resume" ? wakingKeys(database, owner) : Keys();
  Claims claims(conversation.home());
  InboxWatch watch(database, owner);
  watch.watcher().watchInput(parentExit.get());
  watch.watcher().watchFile(conversation.bellPath());
  watch.watcher().watchReader();
  try {
    // The first step only looks whether the host has gone already.
    for (Instant deadline = now(); !watch.step(deadline).input; deadline = kNever) {
      if (!conversation.keepsBell()) return false;
      Ledger ledger(call, database);
      const bool worthWaiting = runningTaskCouldRing(database, owner);
      const WakeNeed need = ledger.ringIsUnderWay()
                                ? WakeNeed()
                                : checkForWake(database, owner, ledger, claims, passedOver);
      if (!need.key && (need.mayCome || worthWaiting)) continue;
      conversation.unlockBell();
      if (!need.key) return false;
      writeAll(STDERR_FILENO, wakeLine(*need.key) + '\n', "standard error");
      ledger.noteRing();
      return true;
    }
  } catch (const ReaderGone&) {
    return false;
  }
  return false;
}

}  // namespace bg
