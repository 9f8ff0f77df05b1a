#include "runtime/slurm/step.hpp"

#include <csignal>

#include "runtime/process/sigkill.hpp"
#include "runtime/process/tree.hpp"
#include "runtime/slurm/outcome.hpp"
#include "store/base/error.hpp"

namespace bg {

SlurmStepExecution::SlurmStepExecution(const Recipe& recipe, int64_t jobId, std::string name,
                                       const ChildPlan& command)
    : step_{.jobId = jobId, .name = std::move(name)},
      program_(command.argv.at(0)),
      cwd_(command.cwd),
      srun_(planStep(recipe, jobId, step_.name, command), true) {
  srun_.messages().jobId = jobId;
  state_.placement.pid = srun_.child().pid();
}

void SlurmStepExecution::readNews() {
  srun_.read();
  step_.number = srun_.messages().step;
  state_.started = srun_.messages().started;
}

void SlurmStepExecution::childExited(int waitStatus) {
  const SrunMessages& messages = srun_.messages();
  state_.ended = srun_.exited();
  readNews();
  if (!state_.ended && messages.refusal != SrunMessages::Refusal::None) {
    state_.ended = outcomeOfRefusal(messages, program_, cwd_);
  }
  if (state_.ended) {
    survivor_ = "";
    return;
  }
  Outcome& outcome = state_.ended.emplace(outcomeOfSrun(waitStatus, messages));
  if (stopping_) return;
  outcome = judgeSlurmJob(outcome, "", messages);
  if (outcome.status() == Status::Completed || messages.exitedWithCode) return;
  // An srun that died or lost contact may have left its step behind.
  state_.leftSurvivors = !removeStep().empty();
  if (state_.leftSurvivors) outcome.error = outcome.error.value_or("") + "; " + removeStep();
}

void SlurmStepExecution::terminate() {
  stopping_ = true;
  if (srun_.reaped()) return;
  readNews();
  if (state_.started) {
    signalStep({SIGTERM, SIGCONT});
  } else {
    srun_.signal(SIGTERM);
  }
}

void SlurmStepExecution::kill() {
  // Once only: each of Slurm's tools is a child whose exit brings us here again.
  if (std::exchange(killed_, true) || srun_.reaped()) return;
  if (!state_.started || !signalStep({SIGKILL})) removeStep();
}

bool SlurmStepExecution::gone() {
  return (srun_.reaped() || survivor_) && removeStep().empty();
}

bool SlurmStepExecution::signalStep(std::initializer_list<int> numbers) const {
  const Instant deadline = now() + kSlurmSignalPatience;
  try {
    for (const int number : numbers) signalSlurmStep(step_, number, deadline);
    return true;
  } catch (const Error&) {
    return false;  // If the step then stays, removeStep() names the cause.
  }
}

const std::string& SlurmStepExecution::removeStep() {
  if (survivor_) return *survivor_;
  // First srun, which could create the step after we have looked.
  killAndWait(ownDescendants(), now() + kSlurmGlancePatience);
  return survivor_.emplace(removeSlurmStep(step_));
}

}  // namespace bg
