#pragma once

#include "runtime/slurm/cluster_execution.hpp"
#include "runtime/slurm/jobs.hpp"

namespace bg {

/// The command as a Slurm job. The supervisor's child is the srun that submits the job and relays
/// its output. Between the submission and the end nothing is asked of Slurm.
class SlurmExecution : public ClusterExecution {
 public:
  /// `client` is the srun that runs `command`, or a batch's salloc.
  SlurmExecution(std::string_view id, const ChildPlan& command, ChildPlan client,
                 bool splitsErrors);

  void begin() override;
  [[nodiscard]] int newsDescriptor() const override { return news_.get(); }
  void readNews() override;
  void askToEnd(int signal) override;

  /// The client has been told to end. If it stays for `patience`, it is killed.
  void expectEnd(std::chrono::seconds patience);

 private:
  enum class Awaited { Nothing, Submission, End };

  void readMessages() override;
  void judgeEnd(int waitStatus) override;
  void signalOnCluster(int number, Instant deadline) const override;
  [[nodiscard]] std::string removeFromCluster() const override;

  void await(Awaited awaited, std::chrono::seconds tick = {});
  void checkSubmission();
  void takeSubmission(std::optional<int64_t> jobId);
  void takeFinalState(int waitStatus, const SlurmJob& job);

  std::string id_;
  Awaited awaited_ = Awaited::Nothing;
  Fd timer_;  ///< Ticks while something is awaited.
  Fd news_;   ///< An epoll set of the client and the timer.
  Instant submissionDeadline_ = kNever;
  bool submissionAbandoned_ = false;
};

/// signalTask for a task on Slurm.
void signalSlurmTask(const Task& task, int number);

}  // namespace bg
