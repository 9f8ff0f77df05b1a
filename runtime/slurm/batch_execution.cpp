#include "runtime/slurm/batch_execution.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>

#include "runtime/process/process.hpp"
#include "runtime/slurm/jobs.hpp"
#include "store/base/error.hpp"
#include "store/base/fields.hpp"

namespace bg {
namespace {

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
      runner_(withInput(plan_, runnerInput_)) {
  state_.placement.pid = runner_.pid();
}

void SlurmBatchExecution::begin() {
  try {
    allocation_ = {.size = size_(), .toolPath = environmentValue("PATH")};
    if (allocation_.size == 0) return startRunner();
    auto [ourEnd, itsEnd] = makeSocketPair("salloc");
    hold_ = std::move(ourEnd);
    const Fd nothing = openFile("/dev/null", O_WRONLY);
    plan_.output = nothing.get();
    job_.emplace(id_, plan_, planSalloc(recipe_, id_, allocation_.size, withInput(plan_, itsEnd)),
                 false);
    job_->begin();
  } catch (const Error& error) {
    jobEnd_ = {Reason::StartFailed, error.what(), 126};
    stopRunner();
  }
}

void SlurmBatchExecution::readNews() {
  job_.value().readNews();
  takeJobState();
  if (job_->state().started && !state_.started && !stopping_ && !jobEnd_) startRunner();
}

void SlurmBatchExecution::takeJobState() {
  const State& job = job_.value().state();
  state_.placement.slurmJobId = job.placement.slurmJobId;
  state_.placement.slurmNode = job.placement.slurmNode;
  state_.accepted = job.accepted;
}

void SlurmBatchExecution::startRunner() {
  allocation_.jobId = state_.placement.slurmJobId.value_or(0);
  writeAll(runnerInput_.get(), encodeFields(allocation_), "a file in memory");
  lseek(runnerInput_.get(), 0, SEEK_SET);
  runner_.release();
  state_.started = state_.accepted = true;
}

void SlurmBatchExecution::stopRunner() const {
  if (reaped_) return;
  if (state_.started) {
    // The group is the runner and its lanes, each of which stops its own step.
    killpg(runner_.pid(), SIGTERM);
  } else {
    ::kill(runner_.pid(), SIGKILL);
  }
}

void SlurmBatchExecution::otherChildExited(int pid, int waitStatus) {
  if (!job_ || job_->state().ended || pid != job_->state().placement.pid) return;
  // First, since judging takes a while, in which item after item would fail to start.
  stopRunner();
  job_->childExited(waitStatus);
  takeJobState();
  jobEnd_ = job_->state().ended;
  if (jobEnd_.value().reason == Reason::Exited) {
    jobEnd_ = {Reason::Signaled, formatted("Slurm job {} was revoked", allocation_.jobId),
               std::nullopt, "SIGTERM"};
  }
}

void SlurmBatchExecution::childExited(int waitStatus) {
  reaped_ = true;
  const std::optional<Outcome> failure = state_.started ? runner_.startFailure() : std::nullopt;
  Outcome outcome = failure.value_or(outcomeOfWaitStatus(waitStatus));
  // Any other end of a runner may leave steps, and the stop that follows it removes the job.
  const bool orderly = failure || outcome.exitCode.value_or(2) <= 1;
  if (orderly && job_ && !jobEnd_) releaseJob();
  if (jobEnd_ && outcome.status() != Status::Completed) {
    outcome = *jobEnd_;
    if (outcome.reason != Reason::StartFailed) outcome.exitCode = 1;
  }
  // A runner that was killed at its gate is no command that died of a signal.
  state_.ended = stopping_ && !state_.started ? Outcome{Reason::StartFailed} : outcome;
}

void SlurmBatchExecution::releaseJob() {
  SlurmExecution& job = job_.value();
  const int salloc = job.state().placement.pid.value();
  const std::optional<Process> process = findProcess(salloc);
  const Fd exit = process ? process->open() : Fd();
  send(hold_.get(), "\n", 1, MSG_NOSIGNAL);
  pollfd exited{exit.get(), POLLIN, 0};
  poll(&exited, 1, pollTimeout(now() + kSlurmSignalPatience));
  int status = 0;
  if (waitpid(salloc, &status, WNOHANG) != salloc) {
    job.abandon();
    return;
  }
  job.childExited(status);
  // The last items may have failed because Slurm ended the job.
  if (job.state().ended.value().reason != Reason::Exited) jobEnd_ = job.state().ended;
}

void SlurmBatchExecution::terminate() {
  stopping_ = true;
  stopRunner();
}

std::string SlurmBatchExecution::abandon() {
  if (job_) return job_->abandon();
  if (!reaped_) ::kill(runner_.pid(), SIGKILL);
  return {};
}

}  // namespace bg
