#include "runtime/slurm/execution.hpp"

#include <poll.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "runtime/process/sigkill.hpp"
#include "runtime/process/signals.hpp"
#include "runtime/process/tree.hpp"
#include "runtime/slurm/jobs.hpp"
#include "runtime/slurm/outcome.hpp"
#include "store/base/error.hpp"
#include "store/base/quantities.hpp"

namespace bg {
namespace {

// srun is silent while its node boots or runs a prolog, and retries for minutes while the
// controller takes no jobs. A launch waits for neither, so the controller is asked which it is.
constexpr std::chrono::seconds kSubmissionTick = 3s;
constexpr Millis kSubmissionPatience = 20s;

}  // namespace

SlurmExecution::SlurmExecution(std::string_view id, const ChildPlan& command, ChildPlan client,
                               bool splitsErrors)
    : id_(id),
      program_(command.argv.at(0)),
      cwd_(command.cwd),
      client_(std::move(client), splitsErrors) {
  submissionTimer_ = Fd(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK));
  news_ = anyReadable({client_.descriptor(), submissionTimer_.get()}, "srun");
  state_.placement.pid = client_.child().pid();
}

void SlurmExecution::begin() {
  client_.child().release();
  submissionDeadline_ = now() + kSubmissionPatience;
  const timespec tick{kSubmissionTick.count(), 0};
  const itimerspec ticking{tick, tick};
  timerfd_settime(submissionTimer_.get(), 0, &ticking, nullptr);
}

void SlurmExecution::readNews() {
  readMessages();
  uint64_t ticks = 0;
  if (submissionTimer_ && read(submissionTimer_.get(), &ticks, sizeof ticks) > 0) checkSubmission();
  if (state_.accepted || submissionAbandoned_) submissionTimer_.close();
}

void SlurmExecution::readMessages() {
  client_.read();
  state_.placement.slurmJobId = messages_.jobId;
  state_.placement.slurmNode = messages_.node;
  state_.started = messages_.started;
  // A refusal that comes before the launch has returned is the launch's to report.
  if (messages_.jobId && messages_.refusal == SrunMessages::Refusal::None) state_.accepted = true;
}

void SlurmExecution::checkSubmission() {
  if (messages_.jobId) return;
  // Not yet srun: opening a FIFO waits for its writer, who may be waiting for the launch to return.
  if (pollfd start{client_.child().startDescriptor(), POLLIN, 0}; poll(&start, 1, 0) == 0) {
    state_.accepted = true;
    return;
  }
  try {
    for (const SlurmJob& job : liveSlurmJobs({id_}, now() + kSlurmGlancePatience)) {
      // One that is completing is an earlier attempt's.
      if (!job.completing()) messages_.jobId = job.id;
    }
  } catch (const Error&) {
    // srun meets the same fault, and names it.
  }
  readMessages();
  if (messages_.jobId || now() < submissionDeadline_) return;
  submissionAbandoned_ = true;
  client_.signal(SIGKILL);
}

void SlurmExecution::childExited(int waitStatus) {
  const std::optional<Outcome> failure = client_.exited();
  readMessages();
  submissionTimer_.close();
  if (failure) {
    survivor_ = "";
    state_.ended = failure;
    return;
  }
  // A stop has its own reason, and takes only the exit code or the signal from here.
  state_.ended = stopping_ ? outcomeOfSrun(waitStatus, messages_) : judgeEnd(waitStatus);
}

Outcome SlurmExecution::judgeEnd(int waitStatus) {
  if (messages_.refusal != SrunMessages::Refusal::None) {
    return outcomeOfRefusal(messages_, program_, cwd_);
  }
  std::optional<SlurmJob> job;
  if (messages_.jobId) job = settledSlurmJob(*messages_.jobId, now() + kSlurmGlancePatience);
  Outcome outcome =
      judgeSlurmJob(outcomeOfSrun(waitStatus, messages_), job ? job->state : "", messages_);
  if (submissionAbandoned_) {
    outcome.error = formatted("Cannot start the Slurm job: Slurm did not take it within {}{}{}",
                              durationText(kSubmissionPatience),
                              messages_.complaint.empty() ? "" : ": ", messages_.complaint);
  }

  // An srun that died or lost contact leaves its job behind. One that was turned away has none.
  const bool seenToItsEnd = messages_.jobId
                                ? outcome.status() == Status::Completed || messages_.exitedWithCode
                                : WIFEXITED(waitStatus);
  if (job ? job->stillToEnd() : !seenToItsEnd) {
    const std::string& survivor = removeJob();
    state_.leftSurvivors = !survivor.empty();
    if (!survivor.empty() && outcome.error) *outcome.error += "; " + survivor;
  }
  return outcome;
}

void SlurmExecution::terminate() {
  stopping_ = true;
  submissionTimer_.close();
  if (client_.reaped()) return;
  readMessages();
  if (messages_.started) {
    // Not by cancelling: that leaves the KILL to Slurm, after its own wait and not after the grace.
    signalJob({SIGTERM, SIGCONT});
  } else {
    // srun withdraws its request, wherever that has got to. gone() makes sure.
    client_.signal(SIGTERM);
  }
}

void SlurmExecution::kill() {
  // Once only: each of Slurm's tools is a child whose exit brings us here again.
  if (std::exchange(killed_, true) || client_.reaped()) return;
  // If the signal is taken, srun is left to relay the last output and report the end.
  if (messages_.started && signalJob({SIGKILL})) return;
  removeJob();
}

bool SlurmExecution::gone() {
  return (client_.reaped() || survivor_) && removeJob().empty();
}

std::string SlurmExecution::abandon() {
  return removeJob();
}

const std::string& SlurmExecution::removeJob() {
  if (survivor_) return *survivor_;
  // First srun, and the children that it has if a site wraps it in a script: any of them could
  // submit the job after we have looked, or keep the output open.
  killAndWait(ownDescendants(), now() + kSlurmGlancePatience);
  survivor_ = removeSlurmJobs({id_}).front();
  return *survivor_;
}

bool SlurmExecution::signalJob(std::initializer_list<int> numbers) const {
  const Instant deadline = now() + kSlurmSignalPatience;
  try {
    for (const int number : numbers) signalSlurmJob(messages_.jobId.value_or(0), number, deadline);
    return true;
  } catch (const Error&) {
    return false;  // If the job then stays, removeJob() names the cause.
  }
}

void signalSlurmTask(const Task& task, int number) {
  try {
    const Instant deadline = now() + kSlurmPatience;
    // By name, since the recorded number may be a stranger's in the cluster that we see.
    for (const SlurmJob& job : liveSlurmJobs({task.id}, deadline)) {
      if (job.takesSignals()) return signalSlurmJob(job.id, number, deadline);
    }
    throw Error("it has no running Slurm job");
  } catch (const Error& error) {
    throw Error(formatted("Cannot send {} to {}: {}", signalName(number), task.id, error.what()));
  }
}

}  // namespace bg
