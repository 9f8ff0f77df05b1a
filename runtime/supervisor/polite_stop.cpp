#include "runtime/supervisor/polite_stop.hpp"

#include "runtime/output/warning_log.hpp"
#include "store/base/error.hpp"

namespace bg {

PoliteStop::PoliteStop(const Assignment& assignment, const Home& home, Attempt& attempt)
    : assignment_(assignment), home_(home), attempt_(attempt) {
  const Recipe& recipe = assignment.recipe;
  const Execution::State& state = attempt.execution().state();
  if (state.ended) {
    signal(SIGTERM);
  } else if (!recipe.stopScript) {
    signal(recipe.stopSignal.value_or(SIGTERM));
  } else {
    try {
      signal(SIGCONT);  // A paused command could not obey.
      script_.emplace(assignment, *recipe.stopScript, state.placement.pid.value_or(0));
    } catch (const Error& error) {
      scriptFailed(error.what());
    }
  }
}

void PoliteStop::reaped(int pid, int waitStatus) {
  if (script_) {
    const std::optional<Outcome> outcome = script_->reaped(pid, waitStatus);
    if (!outcome) return;
    script_.reset();
    if (outcome->error) scriptFailed(*outcome->error);
  }
  if (!termSent_ && attempt_.execution().state().ended) signal(SIGTERM);
}

void PoliteStop::scriptFailed(const std::string& cause) {
  logWarning(home_, assignment_.id, "The --stop-cmd script failed: " + cause);
  signal(assignment_.recipe.stopSignal.value_or(SIGTERM));
}

void PoliteStop::signal(int number) {
  termSent_ = termSent_ || number == SIGTERM;
  attempt_.execution().askToEnd(number);
}

}  // namespace bg
