#pragma once

#include "runtime/slurm/cluster_execution.hpp"
#include "runtime/slurm/jobs.hpp"

namespace bg {

/// An item of a batch, as a step of the batch's job. The lane's child is the step's srun. Of a step
/// that ends by itself nothing is asked of Slurm.
class SlurmStepExecution : public ClusterExecution {
 public:
  /// `name` is unique in the job.
  SlurmStepExecution(const Recipe& recipe, int64_t jobId, const std::string& name,
                     const ChildPlan& command);

  void begin() override { client_.child().release(); }
  [[nodiscard]] int newsDescriptor() const override { return client_.descriptor(); }
  void readNews() override { readMessages(); }

 private:
  void readMessages() override;
  void judgeEnd(int waitStatus) override;
  void signalOnCluster(int number, Instant deadline) const override;
  [[nodiscard]] std::string removeFromCluster() const override { return removeSlurmStep(step_); }

  SlurmStep step_;
};

}  // namespace bg
