#include "cmd/agents/hook/codex_wake.hpp"

#include <nlohmann/json.hpp>

#include "cmd/agents/hook/codex_thread.hpp"
#include "cmd/agents/hook/detached.hpp"
#include "cmd/agents/hook/transcript.hpp"
#include "cmd/agents/hook/wake_check.hpp"
#include "runtime/process/brief_run.hpp"
#include "runtime/wait/inbox_watch.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"

namespace bg {
namespace {

/// Follows a transcript, since no event tells of a turn that fails.
class CodexTurn {
 public:
  enum class State {
    Open,
    Ended,
    Interrupted  ///< Codex holds its queue until after the user's next turn.
  };

  explicit CodexTurn(const CodexThread& thread)
      : path_(thread.transcript), position_(thread.promptStart) {}

  State look() {
    position_ = forEachEntry(path_, position_, [this](const Json& entry) {
      if (entry.value("type", Json()) != "event_msg") return;
      const Json type = entry.value("/payload/type"_json_pointer, Json());
      if (type == "task_started") state_ = State::Open;
      if (type == "task_complete") state_ = State::Ended;
      if (type == "turn_aborted") state_ = State::Interrupted;
    });
    return state_;
  }

 private:
  std::string path_;
  int64_t position_;
  State state_ = State::Open;
};

/// It speaks as the user. The prompt's hook adds the notice itself.
void ringCodex(const HookCall& call, const Process& host, const std::string& key) {
  constexpr Millis kPatience = 60s;
  ChildPlan plan;
  // The running Codex itself, which may be on no PATH, or replaced by an update.
  plan.argv = {formatted("/proc/{}/exe", host.pid),
               "queue",
               "--thread",
               call.event.conversationId(),
               "--message",
               "[Automatic message from bg] " + wakeLine(key)};
  if (const BriefRun queue(plan, kPatience); !queue.succeeded()) {
    throw Error("codex queue: " + queue.failure());
  }
}

void ringCodexWhenDue(HookCall& call, const Process& host) {
  Conversation& conversation = call.conversation;
  const std::string& owner = conversation.owner();
  const CodexThread thread = readCodexThread(conversation);
  const Fd hostExit = host.open();
  if (!hostExit) return;
  Database database(conversation.home());
  Claims claims(conversation.home());
  CodexTurn turn(thread);
  InboxWatch watch(database, owner);
  watch.watcher().watchInput(hostExit.get());
  watch.watcher().watchFile(thread.transcript);
  for (Instant deadline = now(); !watch.step(deadline).input; deadline = kNever) {
    if (!conversation.keepsBell()) return;
    std::optional<Ledger> ledger(std::in_place, call, database);
    const CodexTurn::State state = turn.look();
    const bool worthWaiting = runningTaskCouldRing(database, owner);
    const WakeNeed need = ledger->ringIsUnderWay() || state == CodexTurn::State::Interrupted
                              ? WakeNeed()
                              : checkForWake(database, owner, *ledger, claims);
    // Under the ledger's lock, so that no hook counts on a process that has decided to leave.
    if (!need && !worthWaiting) return conversation.unlockBell();
    // During a turn a hook may yet deliver it, and a queued message cannot be taken back.
    if (!need.key || (state != CodexTurn::State::Ended && !ledger->turnHasEnded())) continue;
    ledger->noteRing();
    ledger.reset();
    ringCodex(call, host, *need.key);
  }
}

/// False if there is nothing to wait for, or another process waits.
bool takeBellToWait(HookCall& call, const Process& host) {
  Conversation& conversation = call.conversation;
  Database database(conversation.home(), Database::Access::Existing, kHookLockPatience);
  const Ledger ledger(call, database);
  if (!conversation.takeBell(host)) return false;
  Claims claims(conversation.home());
  if (runningTaskCouldRing(database, conversation.owner()) ||
      checkForWake(database, conversation.owner(), ledger, claims)) {
    return true;
  }
  conversation.unlockBell();
  return false;
}

}  // namespace

bool codexCanBeWoken(const HookCall& call) {
  if (!call.hostProcess) return false;
  const std::string line =
      tryReadFile(formatted("/proc/{}/cmdline", call.hostProcess->pid)).value_or("");
  const auto endsWithItsTurn = [](std::string_view word) {
    return word == "exec" || word == "e" || word == "review";
  };
  // An older Codex has no queue.
  const auto isQueue = [](const std::string& name) { return name.starts_with("queue_"); };
  const std::string state = environmentValue("CODEX_SQLITE_HOME");
  return std::ranges::none_of(split(line, '\0'), endsWithItsTurn) &&
         std::ranges::any_of(listDirectory(state.empty() ? codexHome() : state), isQueue);
}

void keepCodexBell(HookCall& call) {
  if (!codexCanBeWoken(call)) return;
  const Process host = call.hostProcess.value_or(Process{});
  // No connection to the database is open across the fork. The child shares the bell's lock.
  if (!takeBellToWait(call, host)) return;
  runDetached(call, "wake Codex", [&] { ringCodexWhenDue(call, host); });
}

}  // namespace bg
