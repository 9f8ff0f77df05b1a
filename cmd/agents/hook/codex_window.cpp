#include "cmd/agents/hook/codex_window.hpp"

#include <sys/epoll.h>
#include <sys/stat.h>

#include <nlohmann/json.hpp>

#include "cmd/agents/hook/codex_thread.hpp"
#include "cmd/agents/hook/codex_wake.hpp"
#include "cmd/agents/hook/detached.hpp"
#include "cmd/agents/hook/handover.hpp"
#include "runtime/control/stop.hpp"
#include "runtime/wait/inbox_watch.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"

namespace bg {
namespace {

/// When the terminal on its stdin was last read, in seconds.
std::optional<int64_t> lastInputOf(const Process& process) {
  struct stat facts {};
  const std::string input = formatted("/proc/{}/fd/0", process.pid);
  struct stat null {};
  if (stat(input.c_str(), &facts) != 0 || stat("/dev/null", &null) != 0) return std::nullopt;
  if (!S_ISCHR(facts.st_mode) || facts.st_rdev == null.st_rdev) return std::nullopt;
  return facts.st_atime;
}

std::vector<Process> lastTypedAt() {
  constexpr int64_t kStep = 8;
  constexpr int64_t kLongestAgo = 60;
  int64_t latest = (unixMillis() / 1000 - kLongestAgo) / kStep;
  std::vector<Process> windows;
  for (const std::string& name : listDirectory("/proc")) {
    const std::optional<int64_t> pid = toInteger(name);
    const std::optional<Process> process = pid ? findProcess(static_cast<int>(*pid)) : std::nullopt;
    if (!process || !process->name.starts_with("codex")) continue;
    const int64_t step = lastInputOf(*process).value_or(0) / kStep;
    if (step > latest) windows.clear();
    if (step >= latest) windows.push_back(*process);
    latest = std::max(latest, step);
  }
  return windows;
}

/// The other open conversation that had the last prompt in the seat's window.
std::optional<Seat> neighbourOf(const Seat& seat, const Home& home) {
  std::optional<Seat> latest;
  for (const Seat& other : Seat::all(home)) {
    if (other.conversation == seat.conversation || other.state != Seat::State::Open) continue;
    if (other.windows != seat.windows || !other.windowIsOpen()) continue;
    if (!latest || other.lastPrompt > latest->lastPrompt) latest = other;
  }
  return latest;
}

/// Does in the heir's name what its next hook would, since it may be idle.
void passOn(const HookCall& call, const std::string& heir) {
  Conversation conversation(call.conversation.home(), heir, heir);
  const Json event{{"hook_event_name", call.event.name()},
                   {"session_id", heir},
                   {"transcript_path", readCodexThread(conversation).transcript}};
  HookCall heirs{.host = call.host,
                 .hostProcess = call.hostProcess,
                 .event = HookEvent(jsonText(event)),
                 .conversation = std::move(conversation)};
  {
    Database database(call.conversation.home(), Database::Access::Existing, kHookLockPatience);
    inheritFromWindow(heirs, database);
  }
  keepCodexBell(heirs);
}

bool hasTasksToStop(const Conversation& conversation) {
  Database database(conversation.home());
  return !shutdownTargets(database, conversation.owner()).empty();
}

/// False as soon as nothing is left to stop, or the conversation is resumed.
bool windowClosesOnTasks(const Conversation& conversation, const Seat& seat) {
  Database database(conversation.home());
  InboxWatch watch(database, conversation.owner());
  const Fd anyExit(epoll_create1(EPOLL_CLOEXEC));
  std::vector<Fd> exits;
  for (const std::string& identity : seat.windows) {
    exits.push_back(livingProcess(identity).value_or(Process{}).open());
    if (!exits.back()) return true;
    epoll_event readable{.events = EPOLLIN, .data = {}};
    if (epoll_ctl(anyExit.get(), EPOLL_CTL_ADD, exits.back().get(), &readable) != 0) {
      throw SystemError("watch", "Codex's window");
    }
  }
  watch.watcher().watchInput(anyExit.get());
  for (bool closed = false;; closed = watch.step().input) {
    if (Seat::of(conversation).state != Seat::State::Cleared) return false;
    if (shutdownTargets(database, conversation.owner()).empty()) return false;
    if (closed) return true;
  }
}

}  // namespace

std::vector<Process> codexWindows(const HookCall& call, const std::vector<std::string>& known) {
  if (!call.hostProcess || !codexCanBeWoken(call)) return {};
  if (lastInputOf(*call.hostProcess)) return {*call.hostProcess};
  std::vector<Process> windows;
  for (const std::string& identity : known) {
    if (const std::optional<Process> process = livingProcess(identity)) windows.push_back(*process);
  }
  return windows.empty() ? lastTypedAt() : windows;
}

void clearCodexPredecessor(const HookCall& call) {
  const Seat seat = takeSeat(call);
  std::optional<Seat> before = neighbourOf(seat, call.conversation.home());
  if (!before || seat.windows.size() != 1) return;
  before->state = Seat::State::Cleared;
  before->save(call.conversation.home());
}

void endCodexConversation(const HookCall& call) {
  const Conversation& conversation = call.conversation;
  if (!endConversation(call, Ending::Cleared)) return;
  const Seat seat = Seat::of(conversation);
  const std::optional<Seat> heir = neighbourOf(seat, conversation.home());
  if (heir && heir->lastPrompt > seat.lastPrompt) return passOn(call, heir->conversation);
  if (!hasTasksToStop(conversation)) return;
  runDetached(call, "stop the tasks of a closed Codex", [&] {
    if (windowClosesOnTasks(conversation, seat)) shutDownTasks(call);
  });
}

}  // namespace bg
