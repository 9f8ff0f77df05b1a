#include "cmd/agents/hook/codex_wake.hpp"

#include <unistd.h>

#include "cmd/agents/hook/codex_thread.hpp"
#include "cmd/agents/hook/transcript.hpp"
#include "cmd/agents/hook/wake_check.hpp"
#include "cmd/cli/console.hpp"
#include "runtime/output/warning_log.hpp"
#include "runtime/process/brief_run.hpp"
#include "runtime/wait/inbox_watch.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"

namespace bg {
namespace {

// It speaks as the user, so it holds nothing of a task's. The prompt's hook adds the notification.
constexpr const char* kRingMessage = "[Automatic message from bg] A background task has ended.";

/// Follows a transcript, the only place that shows every way in which a turn can end.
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
    constexpr std::string_view kEvent = R"("type":"event_msg","payload":{"type":")";
    const TranscriptPart part(path_, position_);
    position_ += std::ssize(part.wholeLines());
    for (std::string_view line : split(part.wholeLines(), '\n')) {
      const size_t start = line.find(kEvent);
      if (start == std::string_view::npos) continue;
      line.remove_prefix(start + kEvent.size());
      if (line.starts_with("task_started\"")) state_ = State::Open;
      if (line.starts_with("task_complete\"")) state_ = State::Ended;
      if (line.starts_with("turn_aborted\"")) state_ = State::Interrupted;
    }
    return state_;
  }

 private:
  std::string path_;
  int64_t position_;
  State state_ = State::Open;
};

void ringCodex(const HookCall& call, const Process& host) {
  constexpr Millis kPatience = 60s;
  ChildPlan plan;
  // The running Codex itself, which may be on no PATH, or replaced by an update.
  plan.argv = {formatted("/proc/{}/exe", host.pid), "queue",     "--thread",
               call.event.conversationId(),         "--message", kRingMessage};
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
                              ? WakeNeed::Nothing
                              : checkForWake(database, owner, *ledger, claims);
    // Under the ledger's lock, so that no hook counts on a process that has decided to leave.
    if (need == WakeNeed::Nothing && !worthWaiting) return conversation.unlockBell();
    // During a turn a hook may yet deliver it, and a queued message cannot be taken back.
    if (need != WakeNeed::Ring || state != CodexTurn::State::Ended) continue;
    ledger->noteRing();
    ledger.reset();
    ringCodex(call, host);
  }
}

/// Lets go of Codex's pipes, its process group and its directory.
void detachFromCodex() {
  const Fd nothing = openFile("/dev/null", O_RDWR);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (dup2(nothing.get(), stream) < 0) throw SystemError("let go of", "the hook's pipes");
  }
  if (setsid() < 0 || chdir("/") != 0) throw SystemError("leave", "the hook's session");
}

/// False if there is nothing to wait for, or another process waits.
bool takeBellToWait(HookCall& call, const Process& host) {
  Conversation& conversation = call.conversation;
  Database database(conversation.home(), Database::Access::Existing, kHookLockPatience);
  const Ledger ledger(call, database);
  if (!conversation.takeBell(host)) return false;
  Claims claims(conversation.home());
  if (runningTaskCouldRing(database, conversation.owner()) ||
      checkForWake(database, conversation.owner(), ledger, claims) != WakeNeed::Nothing) {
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
  flushOutput();
  Pipe detached = makePipe();
  const int child = fork();
  if (child < 0) throw SystemError("create a process to wake", "Codex");
  if (child > 0) {
    // Codex may kill the hook's process group as soon as the hook has ended.
    detached.writer.close();
    pollfd closed{detached.reader.get(), POLLIN, 0};
    TEMP_FAILURE_RETRY(poll(&closed, 1, -1));
    return;
  }
  try {
    detachFromCodex();
    detached = {};
    ringCodexWhenDue(call, host);
  } catch (const Error& error) {
    logWarning(call.conversation.home(), call.event.conversationId(),
               std::string("Cannot wake Codex: ") + error.what());
  }
  _exit(0);
}

}  // namespace bg
