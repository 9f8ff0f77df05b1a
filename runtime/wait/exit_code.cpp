#include "runtime/wait/exit_code.hpp"

#include "runtime/process/signals.hpp"

namespace bg {

int exitCodeFor(const Outcome& outcome) {
  switch (outcome.reason) {
    case Reason::Exited:
    case Reason::StartFailed:
      return outcome.exitCode.value_or(1);
    case Reason::Signaled:
      return 128 + signalNumber(outcome.signal.value_or("")).value_or(0);
    case Reason::Timeout:
      return 124;
    case Reason::User:
    case Reason::Shutdown:
      return 128 + SIGTERM;
    case Reason::Memory:
      return 128 + SIGKILL;
    default:
      return 1;
  }
}

}  // namespace bg
