#pragma once

#include "runtime/execution/execution.hpp"
#include "runtime/execution/main_program.hpp"
#include "runtime/process/child.hpp"

namespace bg {

/// The command as a child of the supervisor. The supervisor is a subreaper, so the task's processes
/// are exactly its descendants.
class LocalExecution : public Execution {
 public:
  LocalExecution(std::string_view id, const ChildPlan& command);

  void begin() override;
  [[nodiscard]] int newsDescriptor() const override {
    return heard_ && mainStop_ ? mainStop_->descriptor() : child_.startDescriptor();
  }
  void readNews() override;
  void childExited(int waitStatus) override;
  void askToEnd(int signal) override;
  void askMainToEnd(int signal) override;
  void kill() override;
  bool gone() override;
  std::optional<std::string> abandon() override;
  [[nodiscard]] std::optional<ResourceUsage> usage() const override;

 private:
  bool signalGroup(int number) const;

  std::string id_;
  Child child_;
  std::optional<MainProgramStop> mainStop_;
  bool waitsForInput_;
  bool heard_ = false;  ///< Whether it started or failed to is known.
  bool reaped_ = false;
};

void signalLocalTask(const Task& task, int number);

}  // namespace bg
