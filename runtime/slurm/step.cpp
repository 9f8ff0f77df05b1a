#include "runtime/slurm/step.hpp"

#include "runtime/slurm/outcome.hpp"

namespace bg {

SlurmStepExecution::SlurmStepExecution(const Recipe& recipe, int64_t jobId, const std::string& name,
                                       const ChildPlan& command)
    : ClusterExecution("Slurm step " + name, command, planStep(recipe, jobId, name, command), true),
      step_{.jobId = jobId, .name = name} {
  messages_.jobId = jobId;
}

void SlurmStepExecution::readMessages() {
  client_.read();
  step_.number = messages_.step;
  state_.started = messages_.started;
}

void SlurmStepExecution::judgeEnd(int waitStatus) {
  state_.foundJobFull = messages_.jobIsFull && !messages_.started;
  const Outcome outcome = judgeSlurmJob(outcomeOfSrun(waitStatus, messages_), "", messages_);
  // An srun that died or lost contact may have left its step behind.
  end(outcome,
      outcome.status() != Status::Completed && !messages_.exitedWithCode && !state_.foundJobFull);
}

void SlurmStepExecution::signalOnCluster(int number, Instant deadline) const {
  signalSlurmStep(step_, number, deadline);
}

}  // namespace bg
