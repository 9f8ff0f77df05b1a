#include "runtime/supervisor/idle_watch.hpp"

#include <sys/wait.h>

#include <algorithm>
#include <utility>

#include "runtime/process/tree.hpp"
#include "store/base/format.hpp"
#include "store/base/quantities.hpp"

namespace bg {

void IdleWatch::setLimit(std::optional<Millis> limit) {
  if (!std::exchange(limit_, limit)) noteActivity();
}

void IdleWatch::noteActivity() {
  if (limit_) since_ = now();
}

void IdleWatch::notePauses() {
  siginfo_t child{};
  while (limit_ && waitid(P_ALL, 0, &child, WSTOPPED | WCONTINUED | WNOHANG) == 0 &&
         std::exchange(child.si_pid, 0) != 0) {
    noteActivity();
  }
}

std::optional<Outcome> IdleWatch::look(const std::string& id) {
  if (!limit_ || now() < deadline()) return std::nullopt;
  const Millis limit = *limit_;
  const std::vector<Process> processes = ownDescendants(id);
  const auto standsStill = [](const Process& process) { return process.stopped || process.exited; };
  noteActivity();
  if (std::ranges::any_of(processes, &Process::stopped) &&
      std::ranges::all_of(processes, standsStill)) {
    return std::nullopt;
  }
  return Outcome{Reason::Timeout,
                 formatted("No output or report for {}, the limit set by --idle-timeout",
                           durationText(limit))};
}

}  // namespace bg
