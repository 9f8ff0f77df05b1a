#include "runtime/slurm/execution.hpp"

#include <poll.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "runtime/process/signals.hpp"
#include "runtime/slurm/outcome.hpp"
#include "store/base/error.hpp"
#include "store/base/quantities.hpp"
#include "store/base/strings.hpp"

namespace bg {
namespace {

// srun is silent while its node boots or runs a prolog, and retries for minutes while the
// controller takes no jobs. A launch waits for neither, so the controller is asked which it is.
constexpr std::chrono::seconds kSubmissionTick = 3s;
constexpr Millis kSubmissionPatience = 20s;

}  // namespace

SlurmExecution::SlurmExecution(std::string_view id, const ChildPlan& command, ChildPlan client,
                               bool splitsErrors)
    : ClusterExecution(formatted("Slurm job named {}", id), command, std::move(client),
                       splitsErrors),
      id_(id),
      timer_(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK)),
      news_(anyReadable({client_.descriptor(), timer_.get()}, "srun")) {}

void SlurmExecution::begin() {
  reports_.allow();
  client_.child().release();
  submissionDeadline_ = now() + kSubmissionPatience;
  await(Awaited::Submission, kSubmissionTick);
}

void SlurmExecution::expectEnd(std::chrono::seconds patience) {
  await(Awaited::End, patience);
}

void SlurmExecution::await(Awaited awaited, std::chrono::seconds tick) {
  awaited_ = awaited;
  const itimerspec ticking{{tick.count(), 0}, {tick.count(), 0}};
  timerfd_settime(timer_.get(), 0, &ticking, nullptr);
}

void SlurmExecution::readNews() {
  readMessages();
  uint64_t ticks = 0;
  if (read(timer_.get(), &ticks, sizeof ticks) <= 0) return;
  if (awaited_ == Awaited::End) client_.signal(SIGKILL);
  if (awaited_ == Awaited::Submission && !calls_.busy()) checkSubmission();
}

void SlurmExecution::readMessages() {
  client_.read();
  state_.placement.slurmJobId = messages_.jobId;
  state_.placement.slurmNode = messages_.node;
  state_.started = messages_.started;
  // A refusal that comes before the launch has returned is the launch's to report.
  if (messages_.jobId && messages_.refusal == SrunMessages::Refusal::None) state_.accepted = true;
  if (client_.reaped() || (awaited_ == Awaited::Submission && messages_.jobId)) {
    await(Awaited::Nothing);
  }
}

void SlurmExecution::checkSubmission() {
  // Not yet srun: opening a FIFO waits for its writer, who may be waiting for the launch to return.
  if (pollfd start{client_.child().startDescriptor(), POLLIN, 0}; poll(&start, 1, 0) == 0) {
    state_.accepted = true;
    return await(Awaited::Nothing);
  }
  // If this fails, srun meets the same fault, and names it.
  const auto findJob = [this] {
    for (const SlurmJob& job : liveSlurmJobs({id_}, now() + kSlurmGlancePatience)) {
      // One that is completing is an earlier attempt's.
      if (!job.completing()) return std::to_string(job.id);
    }
    return std::string();
  };
  calls_.add({findJob, [this](const std::string& id) { takeSubmission(toInteger(id)); }});
}

void SlurmExecution::takeSubmission(std::optional<int64_t> jobId) {
  if (!messages_.jobId) messages_.jobId = jobId;
  readMessages();
  if (messages_.jobId || now() < submissionDeadline_) return;
  submissionAbandoned_ = true;
  await(Awaited::Nothing);
  client_.signal(SIGKILL);
}

void SlurmExecution::judgeEnd(int waitStatus) {
  if (!messages_.jobId) return takeFinalState(waitStatus, {});
  calls_.add(
      {[id = *messages_.jobId] { return settledSlurmState(id, now() + kSlurmGlancePatience); },
       [=, this](const std::string& state) { takeFinalState(waitStatus, {.state = state}); }});
}

void SlurmExecution::takeFinalState(int waitStatus, const SlurmJob& job) {
  Outcome outcome = judgeSlurmJob(outcomeOfSrun(waitStatus, messages_), job.state, messages_);
  if (submissionAbandoned_) {
    outcome.error = formatted("Cannot start the Slurm job: Slurm did not take it within {}{}{}",
                              durationText(kSubmissionPatience),
                              messages_.complaint.empty() ? "" : ": ", messages_.complaint);
  }

  // An srun that died or lost contact leaves its job behind. One that was turned away has none.
  const bool seenToItsEnd = messages_.jobId
                                ? outcome.status() == Status::Completed || messages_.exitedWithCode
                                : WIFEXITED(waitStatus);
  end(std::move(outcome), job.state.empty() ? !seenToItsEnd : job.stillToEnd());
}

void SlurmExecution::askToEnd(int signal) {
  await(Awaited::Nothing);
  ClusterExecution::askToEnd(signal);
}

void SlurmExecution::signalOnCluster(int number, Instant deadline) const {
  signalSlurmJob(messages_.jobId.value_or(0), number, deadline);
}

std::string SlurmExecution::removeFromCluster() const {
  return removeSlurmJobs({id_}).front();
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
