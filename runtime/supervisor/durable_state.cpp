#include "runtime/supervisor/durable_state.hpp"

#include <poll.h>

#include <unistd.h>
#include <cstdlib>

#include "runtime/output/warning_log.hpp"
#include "runtime/process/environment.hpp"
#include "store/base/error.hpp"

namespace bg {
namespace {

// A shutdown signals one process after another. A task that got this one's slot before its own
// signal would start, only to be lost.
constexpr Millis kTimeForOthersToHear = 2s;

}  // namespace

bool DurableState::begin() {
  if (durable_) return true;
  Surroundings surroundings = assignment_.surroundings;
  surroundings.environment = Environment().entries();
  try {
    keepSurroundings(home_, assignment_.id, surroundings);
    durable_ = row_.recordDurable();
  } catch (const SystemError& error) {
    logWarning(home_, assignment_.id, error.what());
    unlink(home_.surroundings(assignment_.id).c_str());
    return true;
  }
  if (!durable_) unlink(home_.surroundings(assignment_.id).c_str());
  return durable_;
}

bool DurableState::leavesToGoOn(const Outcome& outcome, int attempts) {
  if (!durable_) return false;
  if (interrupted_ && outcome.reason == Reason::Lost) {
    if (assignment_.recipe.goesOnAfter(attempts)) return true;
    if (assignment_.recipe.queue) poll(nullptr, 0, pollTimeout(now() + kTimeForOthersToHear));
  }
  return false;
}

void DurableState::end() const {
  if (!durable_) return;
  forgetSurroundings(home_, assignment_.id);
  unlink(home_.outcome(assignment_.id).c_str());
}

void enterSurroundings(const Assignment& assignment) {
  clearenv();
  for (const std::string& entry : assignment.surroundings.environment) {
    const size_t equals = entry.find('=');
    if (equals != std::string::npos) setenv(entry.substr(0, equals).c_str(), &entry[equals + 1], 1);
  }
  // An edit may have moved the task since they were stored.
  if (assignment.history.revision > 0) setenv("PWD", assignment.recipe.cwd.c_str(), 1);
}

}  // namespace bg
