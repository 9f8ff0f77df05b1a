#include "runtime/process/signals.hpp"

#include <sys/signalfd.h>
#include <unistd.h>

#include "store/base/error.hpp"
#include "store/base/strings.hpp"

namespace bg {

std::string signalName(int number) {
  if (const char* abbreviation = sigabbrev_np(number)) return std::string("SIG") + abbreviation;
  if (number == SIGRTMIN) return "SIGRTMIN";
  return number > SIGRTMIN ? formatted("SIGRTMIN+{}", number - SIGRTMIN)
                           : formatted("SIG{}", number);
}

std::optional<int> signalNumber(std::string_view name) {
  const std::string wanted = lowerCase(trimmed(name));
  for (int number = 1; number <= SIGRTMAX; ++number) {
    const std::string known = lowerCase(signalName(number));
    if (wanted == known || "sig" + wanted == known || toInteger(wanted) == number) return number;
  }
  return std::nullopt;
}

sigset_t signalSet(std::initializer_list<int> numbers) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : numbers) sigaddset(&signals, number);
  return signals;
}

AllSignalsBlocked::AllSignalsBlocked() {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &before_);
}

AllSignalsBlocked::~AllSignalsBlocked() {
  sigprocmask(SIG_SETMASK, &before_, nullptr);
}

SignalQueue::SignalQueue(const sigset_t& signals)
    : queue_(signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK)) {
  if (!queue_) throw SystemError("create", "a signal queue");
  sigprocmask(SIG_BLOCK, &signals, nullptr);
}

std::optional<int> SignalQueue::take() {
  signalfd_siginfo arrival{};
  if (read(queue_.get(), &arrival, sizeof arrival) != sizeof arrival) return std::nullopt;
  return static_cast<int>(arrival.ssi_signo);
}

}  // namespace bg
