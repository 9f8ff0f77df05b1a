#pragma once

#include "runtime/execution/execution.hpp"
#include "runtime/slurm/client.hpp"
#include "runtime/slurm/jobs.hpp"

namespace bg {

/// An item of a batch, as a step of the batch's job. The lane's child is the step's srun. Of a step
/// that ends by itself nothing is asked of Slurm.
class SlurmStepExecution : public Execution {
 public:
  /// `name` is unique in the job.
  SlurmStepExecution(const Recipe& recipe, int64_t jobId, std::string name,
                     const ChildPlan& command);

  void begin() override { srun_.child().release(); }
  [[nodiscard]] int newsDescriptor() const override { return srun_.descriptor(); }
  void readNews() override;
  void childExited(int waitStatus) override;
  void terminate() override;
  void kill() override;
  bool gone() override;
  std::string abandon() override { return removeStep(); }
  [[nodiscard]] std::optional<ResourceUsage> usage() const override { return std::nullopt; }

 private:
  bool signalStep(std::initializer_list<int> numbers) const;
  const std::string& removeStep();

  SlurmStep step_;
  std::string program_;
  std::string cwd_;
  SlurmClient srun_;
  std::optional<std::string> survivor_;  ///< Set once the step is known to be gone, or given up on.
  bool stopping_ = false;
  bool killed_ = false;
};

}  // namespace bg
