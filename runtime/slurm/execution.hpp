#pragma once

#include "runtime/execution/execution.hpp"
#include "runtime/slurm/client.hpp"

namespace bg {

/// The command as a Slurm job. The supervisor's child is the srun that submits the job and relays
/// its output. The job can outlive that child, so only the controller can say that it is gone.
///
/// Between the submission and the end nothing is asked of Slurm. The calls that do ask block the
/// supervisor, each for a bounded time.
class SlurmExecution : public Execution {
 public:
  /// `client` is the srun that runs `command`, or a batch's salloc.
  SlurmExecution(std::string_view id, const ChildPlan& command, ChildPlan client,
                 bool splitsErrors);

  void begin() override;
  [[nodiscard]] int newsDescriptor() const override { return news_.get(); }
  void readNews() override;
  void childExited(int waitStatus) override;
  void terminate() override;
  void kill() override;
  bool gone() override;
  std::string abandon() override;
  [[nodiscard]] std::optional<ResourceUsage> usage() const override { return std::nullopt; }

 private:
  void readMessages();
  void checkSubmission();
  bool signalJob(std::initializer_list<int> numbers) const;
  Outcome judgeEnd(int waitStatus);
  const std::string& removeJob();

  std::string id_;
  std::string program_;
  std::string cwd_;
  SlurmClient client_;
  SrunMessages& messages_ = client_.messages();
  Fd submissionTimer_;  ///< Ticks until the job is known to Slurm.
  Fd news_;             ///< An epoll set of the client and the timer.
  Instant submissionDeadline_ = kNever;
  std::optional<std::string> survivor_;  ///< Set once the job is known to be gone, or given up on.
  bool submissionAbandoned_ = false;
  bool stopping_ = false;
  bool killed_ = false;
};

/// signalTask for a task on Slurm.
void signalSlurmTask(const Task& task, int number);

}  // namespace bg
