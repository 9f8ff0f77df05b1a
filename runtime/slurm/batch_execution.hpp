#pragma once

#include <functional>

#include "runtime/slurm/execution.hpp"

namespace bg {

/// A batch as one Slurm job, whose steps are the items. The supervisor's child is the runner, which
/// stays at its gate until a second child, salloc, holds the job. When either ends, so does the
/// other, unless the runner has asked for a new job.
class SlurmBatchExecution : public Execution {
 public:
  /// `size` is asked for how many items each job must have room. That may throw Error.
  SlurmBatchExecution(Recipe recipe, std::string_view id, ChildPlan runner,
                      std::function<int64_t()> size);

  void begin() override;
  [[nodiscard]] int newsDescriptor() const override { return news_.get(); }
  void readNews() override;
  void childExited(int waitStatus) override;
  void otherChildExited(int pid, int waitStatus) override;
  void askToEnd(int signal) override;
  void kill() override;
  bool gone() override;
  std::optional<std::string> abandon() override;
  [[nodiscard]] std::optional<ResourceUsage> usage() const override { return std::nullopt; }

 private:
  void submit();
  void release();
  void takeJobState();
  void grant();
  void stopRunner() const;
  void takeJobEnd();
  void settle();

  Recipe recipe_;
  std::string id_;
  std::function<int64_t()> size_;
  Allocation allocation_;
  /// Ours, and the runner's stdin. Both stay open, so that ours is readable only for a request.
  std::pair<Fd, Fd> link_ = makeSocketPair("the batch's runner");
  Fd news_;
  ChildPlan plan_;
  Child runner_;
  Fd hold_;  ///< The other end of salloc's stdin.
  std::optional<SlurmExecution> job_;
  std::optional<Outcome> jobEnd_;  ///< Why there is no job, if the batch still wanted one.
  std::optional<Outcome> runnerEnd_;
  bool stopping_ = false;
  bool released_ = false;  ///< salloc has been told to give the job back.
  bool sallocReaped_ = false;
  bool granted_ = false;    ///< The runner has been told of this job.
  bool replacing_ = false;  ///< Another job is to follow this one.
};

}  // namespace bg
