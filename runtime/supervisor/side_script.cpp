#include "runtime/supervisor/side_script.hpp"

#include <unistd.h>

#include <csignal>

#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

ChildPlan beside(const Attempt& attempt, ChildPlan plan, const Fd& output) {
  plan.output = plan.errors = output.get();
  plan.environment.set("BG_PID", std::to_string(attempt.state().placement.pid.value_or(0)));
  return plan;
}

std::string lastLineOf(const Fd& file) {
  constexpr off_t kMost = 200;
  lseek(file.get(), std::max<off_t>(lseek(file.get(), 0, SEEK_END) - kMost, 0), SEEK_SET);
  const std::string end(trimmed(readAll(file.get(), "a script's output", kMost)));
  return validUtf8(end.substr(end.rfind('\n') + 1));
}

}  // namespace

SideScript::SideScript(ChildRole role, const Assignment& assignment, const Attempt& attempt,
                       const std::string& script)
    : output_(memoryFile("")),
      child_(beside(attempt,
                    planChild(role, assignment, attempt.lease(), script,
                              attempt.environment().value_or(Environment())),
                    output_)) {
  child_.release();
}

SideScript::~SideScript() {
  if (!running_) return;
  // Unreaped, it still owns both ids. It may not have made its group yet.
  kill(child_.pid(), SIGKILL);
  killpg(child_.pid(), SIGKILL);
}

std::optional<Outcome> SideScript::reaped(int pid, int waitStatus) {
  if (!running_ || pid != child_.pid()) return std::nullopt;
  running_ = false;
  Outcome outcome = child_.startFailure().value_or(outcomeOfWaitStatus(waitStatus));
  const std::string line = lastLineOf(output_);
  if (outcome.error && !line.empty()) *outcome.error += ": " + line;
  return outcome;
}

}  // namespace bg
