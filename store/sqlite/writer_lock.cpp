#include "store/sqlite/writer_lock.hpp"

#include <sys/file.h>
#include <sys/stat.h>

#include <csignal>
#include <ctime>

#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

/// Interrupts blocking calls from `deadline` on, since flock has no timeout of its own.
class Interrupter {
 public:
  explicit Interrupter(Instant deadline) {
    struct sigaction interrupt {};
    interrupt.sa_handler = [](int) {};
    sigaction(SIGRTMIN, &interrupt, nullptr);
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGRTMIN);
    sigprocmask(SIG_UNBLOCK, &signals, nullptr);

    sigevent event{};
    event.sigev_notify = SIGEV_SIGNAL;
    event.sigev_signo = SIGRTMIN;
    if (timer_create(CLOCK_MONOTONIC, &event, &timer_) != 0) {
      throw StoreError(StoreError::Cause::Other, SystemError("create", "a timer").what());
    }
    const long wait = std::max(1, pollTimeout(deadline));
    // It repeats because the first signal may come before the call has blocked.
    const itimerspec times{.it_interval = {0, 10'000'000},
                           .it_value = {wait / 1000, wait % 1000 * 1'000'000}};
    timer_settime(timer_, 0, &times, nullptr);
  }
  Interrupter(const Interrupter&) = delete;
  Interrupter& operator=(const Interrupter&) = delete;
  ~Interrupter() { timer_delete(timer_); }

 private:
  timer_t timer_{};
};

[[noreturn]] void failToLock(const std::string& path) {
  const SystemError error("lock the store with", path);
  const bool full = error.number() == ENOSPC || error.number() == EDQUOT;
  throw StoreError(full ? StoreError::Cause::Full : StoreError::Cause::Other, error.what());
}

}  // namespace

WriterLock::WriterLock(const Home& home, Instant deadline, bool quiet)
    : WriterLock(home, home.writerLock(), deadline, quiet) {}

WriterLock::WriterLock(const Home& home, const std::string& path, Instant deadline, bool quiet)
    // Watchers hear only the close of a file that was open for writing.
    : file_(tryOpen(path, (quiet ? O_RDONLY : O_RDWR) | O_CREAT)) {
  if (!file_) failToLock(path);
  if (flock(file_.get(), LOCK_EX | LOCK_NB) == 0) return;
  const Interrupter interrupter(deadline);
  while (flock(file_.get(), LOCK_EX) != 0) {
    if (errno != EINTR) failToLock(path);
    if (now() < deadline) continue;
    if (const std::optional<std::string> holder = stoppedHolderOf(path)) {
      throw StoreError(StoreError::Cause::Busy, formatted("Cannot write to {}: it is locked by {}",
                                                          home.database(), *holder));
    }
    throw StoreError(StoreError::Cause::Busy,
                     formatted("Cannot write to {}: it is locked by another process. End any open "
                               "SQLite transaction, or resume the stopped process that holds {}",
                               home.database(), path));
  }
}

std::optional<std::string> stoppedHolderOf(const std::string& path) {
  // Nearly always the lock is free, and asking it is cheaper than the kernel's list of all locks.
  const Fd file = tryOpen(path, O_RDONLY);
  struct stat facts {};
  if (!file || flock(file.get(), LOCK_SH | LOCK_NB) == 0 || fstat(file.get(), &facts) != 0) {
    return std::nullopt;
  }
  const std::string locks = tryReadFile("/proc/locks").value_or("");
  for (const std::string_view line : split(locks, '\n')) {
    // As in "1: FLOCK  ADVISORY  WRITE 12 fe:01:345 0 EOF". Those who wait have "->" too.
    std::vector<std::string_view> words = split(line, ' ');
    std::erase(words, "");
    if (words.size() != 8 || words[1] != "FLOCK" ||
        !words[5].ends_with(formatted(":{}", facts.st_ino))) {
      continue;
    }
    const std::string state = tryReadFile(formatted("/proc/{}/stat", words[4])).value_or("");
    const size_t nameEnd = state.rfind(')');
    if (nameEnd == std::string::npos || lowerCase(state.substr(nameEnd, 3)) != ") t") continue;
    return formatted("process {}, which is stopped. Resume it with: kill -CONT {}",
                     visible(state.substr(0, nameEnd + 1)), words[4]);
  }
  return std::nullopt;
}

}  // namespace bg
