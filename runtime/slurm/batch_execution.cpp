#include "runtime/slurm/batch_execution.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <csignal>

#include "runtime/slurm/jobs.hpp"
#include "store/base/error.hpp"
#include "store/base/fields.hpp"

namespace bg {
namespace {

constexpr std::chrono::seconds kReleasePatience = 8s;

ChildPlan withInput(ChildPlan plan, const Fd& input) {
  plan.input = input.get();
  return plan;
}

}  // namespace

SlurmBatchExecution::SlurmBatchExecution(Recipe recipe, std::string_view id, ChildPlan runner,
                                         std::function<int64_t()> size)
    : recipe_(std::move(recipe)),
      id_(id),
      size_(std::move(size)),
      plan_(std::move(runner)),
      runner_(withInput(plan_, link_.second)) {
  state_.placement.pid = runner_.pid();
  plan_.errors = -1;
}

void SlurmBatchExecution::begin() {
  submit();
}

void SlurmBatchExecution::submit() {
  job_.reset();
  news_.close();
  released_ = sallocReaped_ = granted_ = replacing_ = false;
  try {
    allocation_ = {.size = size_()};
    if (allocation_.size == 0) return grant();
    auto [ourEnd, itsEnd] = makeSocketPair("salloc");
    hold_ = std::move(ourEnd);
    const Fd nothing = openFile("/dev/null", O_WRONLY);
    plan_.output = nothing.get();
    job_.emplace(id_, plan_, planSalloc(recipe_, id_, allocation_.size, withInput(plan_, itsEnd)),
                 false);
    news_ = anyReadable({job_->newsDescriptor(), link_.first.get()}, "salloc");
    job_->begin();
  } catch (const Error& error) {
    job_.reset();
    jobEnd_ = {Reason::StartFailed, error.what(), 126};
    stopRunner();
  }
}

void SlurmBatchExecution::readNews() {
  job_.value().readNews();
  takeJobState();
  const bool wanted = !stopping_ && !sallocReaped_ && !runnerEnd_;
  if (job_->state().started && !granted_ && wanted) grant();
  if (char request = 0; recv(link_.first.get(), &request, 1, MSG_DONTWAIT) == 1 && wanted) {
    replacing_ = true;
    release();
  }
}

void SlurmBatchExecution::release() {
  if (!job_ || sallocReaped_ || std::exchange(released_, true)) return;
  send(hold_.get(), "\n", 1, MSG_NOSIGNAL);
  // The salloc of a job that is pending reads nothing.
  if (!job_->state().started) job_->askToEnd(SIGTERM);
  job_->expectEnd(kReleasePatience);
}

void SlurmBatchExecution::takeJobState() {
  const State& job = job_.value().state();
  state_.placement.slurmJobId = job.placement.slurmJobId;
  state_.placement.slurmNode = job.placement.slurmNode;
  state_.accepted |= job.accepted;
}

void SlurmBatchExecution::grant() {
  granted_ = true;
  allocation_.jobId = state_.placement.slurmJobId.value_or(0);
  if (!state_.started) allocation_.toolPath = environmentValue("PATH");
  writeAll(link_.first.get(), encodeFields(allocation_), "the batch's runner");
  if (!state_.started) runner_.release();
  state_.started = state_.accepted = true;
}

void SlurmBatchExecution::stopRunner() const {
  if (runnerEnd_) return;
  if (state_.started) {
    // The group is the runner and its lanes, each of which stops its own step.
    killpg(runner_.pid(), SIGTERM);
  } else {
    ::kill(runner_.pid(), SIGKILL);
  }
}

void SlurmBatchExecution::otherChildExited(int pid, int waitStatus) {
  if (!job_) return;
  if (!sallocReaped_ && pid == job_->state().placement.pid) {
    sallocReaped_ = true;
    // At once, since judging takes a while, in which item after item would fail to start.
    if (!replacing_) stopRunner();
    job_->childExited(waitStatus);
  } else {
    job_->otherChildExited(pid, waitStatus);
  }
  takeJobState();
  takeJobEnd();
  if (replacing_ && job_->state().ended && !stopping_ && !runnerEnd_) {
    if (!jobEnd_) return submit();
    stopRunner();
  }
  settle();
}

void SlurmBatchExecution::takeJobEnd() {
  const std::optional<Outcome>& end = job_.value().state().ended;
  if (!end) return;
  // Even after a release: the last items may have failed because Slurm ended the job.
  if (end->reason != Reason::Exited) {
    jobEnd_ = end;
  } else if (!released_) {
    jobEnd_ = {Reason::Signaled, formatted("Slurm job {} was revoked", allocation_.jobId),
               std::nullopt, "SIGTERM"};
  }
}

void SlurmBatchExecution::childExited(int waitStatus) {
  const std::optional<Outcome> failure = state_.started ? runner_.startFailure() : std::nullopt;
  runnerEnd_ = failure.value_or(outcomeOfWaitStatus(waitStatus));
  // Any other end of a runner may leave steps, and the stop that follows it removes the job.
  const bool orderly = failure || runnerEnd_->exitCode.value_or(2) <= 1;
  if (orderly) release();
  settle();
}

void SlurmBatchExecution::settle() {
  if (!runnerEnd_ || state_.ended) return;
  if (job_ && (released_ || sallocReaped_) && !job_->state().ended) return;
  Outcome outcome = *runnerEnd_;
  if (jobEnd_ && outcome.status() != Status::Completed) {
    outcome = *jobEnd_;
    state_.endedByCluster = true;
  }
  // A runner that was killed at its gate is no command that died of a signal.
  state_.ended = stopping_ && !state_.started ? Outcome{Reason::StartFailed} : outcome;
}

void SlurmBatchExecution::askToEnd(int /*signal*/) {
  stopping_ = true;
  stopRunner();
}

void SlurmBatchExecution::kill() {
  if (job_) return job_->remove();
  if (!runnerEnd_) ::kill(runner_.pid(), SIGKILL);
}

bool SlurmBatchExecution::gone() {
  if (!state_.ended) return false;
  kill();
  return !job_ || job_->gone();
}

std::optional<std::string> SlurmBatchExecution::abandon() {
  kill();
  return job_ ? job_->abandon() : "";
}

}  // namespace bg
