#include "store/sqlite/writer_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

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

[[noreturn]] void failAsLocked(const Home& home, const std::string& path) {
  const std::string holder = stoppedHolderOf(path).value_or(
      "another process. End any open SQLite transaction, or resume the stopped process that "
      "holds " +
      path);
  throw StoreError(StoreError::Cause::Busy,
                   formatted("Cannot write to {}: it is locked by {}", home.database(), holder));
}

/// False if the lock is still held at `deadline`.
bool lockBy(Instant deadline, const Fd& file, const std::string& path) {
  if (flock(file.get(), LOCK_EX | LOCK_NB) == 0) return true;
  const Interrupter interrupter(deadline);
  while (flock(file.get(), LOCK_EX) != 0) {
    if (errno != EINTR) failToLock(path);
    if (now() >= deadline) return false;
  }
  return true;
}

/// flock cannot be asked who holds it, so the holder takes a POSIX lock beside it, which can.
/// /proc/locks would tell, but reading it stalls every file lock of the machine.
void signAsHolder(const Fd& file) {
  struct flock signature {};
  signature.l_type = F_RDLCK;
  fcntl(file.get(), F_SETLK, &signature);
}

}  // namespace

WriterLock::WriterLock(const Home& home, Instant deadline, bool quiet)
    : WriterLock(home, home.writerLock(), deadline, quiet) {}

WriterLock::WriterLock(const Home& home, const std::string& path, Instant deadline, bool quiet)
    // Watchers hear only the close of a file that was open for writing.
    : file_(tryOpen(path, (quiet ? O_RDONLY : O_RDWR) | O_CREAT)) {
  if (!file_) failToLock(path);
  if (!lockBy(deadline, file_, path)) failAsLocked(home, path);
  signAsHolder(file_);
}

std::optional<Fd> takeSeat(const Home& home, Instant deadline) {
  constexpr int kSeats = 17;  // A prime, since the pids of a crowd are often a fixed step apart.
  // Any free one first, so that a slow or stopped holder delays nobody outside a crowd.
  for (int number = 0; number < kSeats; ++number) {
    Fd seat = tryOpen(home.seat(number), O_RDONLY | O_CREAT);
    if (!seat || flock(seat.get(), LOCK_EX | LOCK_NB) == 0) return seat;
  }
  if (now() >= deadline) return std::nullopt;
  const std::string path = home.seat(getpid() % kSeats);
  Fd seat = tryOpen(path, O_RDONLY);
  if (seat && !lockBy(deadline, seat, path)) return std::nullopt;
  return seat;
}

std::optional<int> holderOfByte(const std::string& path, off_t offset) {
  const Fd file = tryOpen(path, O_RDONLY);
  struct flock lock {};
  lock.l_type = F_WRLCK;
  lock.l_start = offset;
  lock.l_len = 1;
  if (!file || fcntl(file.get(), F_GETLK, &lock) != 0 || lock.l_type == F_UNLCK) return {};
  return lock.l_pid;
}

std::optional<std::string> stoppedHolderOf(const std::string& path) {
  const std::optional<int> holder = holderOfByte(path, 0);
  if (!holder) return std::nullopt;
  const std::string state = tryReadFile(formatted("/proc/{}/stat", *holder)).value_or("");
  const size_t nameEnd = state.rfind(')');
  if (nameEnd == std::string::npos || lowerCase(state.substr(nameEnd, 3)) != ") t") {
    return std::nullopt;
  }
  // It may have let go before it was stopped.
  if (holderOfByte(path, 0) != holder) return std::nullopt;
  return formatted("process {}, which is stopped. Resume it with: kill -CONT {}",
                   visible(state.substr(0, nameEnd + 1)), *holder);
}

}  // namespace bg
