#pragma once

#include <csignal>
#include <optional>
#include <utility>

namespace bg {

/// Puts off Ctrl-Z, and the other stops that can be put off, for as long as it lives. A process
/// that stopped while it held a lock would stop everyone who needs that lock.
class StopsHeld {
 public:
  StopsHeld() {
    sigset_t stops;
    sigemptyset(&stops);
    for (const int number : {SIGTSTP, SIGTTIN, SIGTTOU}) sigaddset(&stops, number);
    sigset_t before;
    sigprocmask(SIG_BLOCK, &stops, &before);
    if (sigismember(&before, SIGTSTP) == 0) release_ = stops;
  }
  StopsHeld(StopsHeld&& other) noexcept : release_(std::exchange(other.release_, std::nullopt)) {}
  StopsHeld(const StopsHeld&) = delete;
  StopsHeld& operator=(const StopsHeld&) = delete;
  ~StopsHeld() {
    if (release_) sigprocmask(SIG_UNBLOCK, &*release_, nullptr);
  }

 private:
  std::optional<sigset_t> release_;  ///< Nothing inside another hold.
};

}  // namespace bg
