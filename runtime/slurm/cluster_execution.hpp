#pragma once

#include "runtime/execution/execution.hpp"
#include "runtime/slurm/call_queue.hpp"
#include "runtime/slurm/client.hpp"

namespace bg {

/// What a job and a step share: the child here is a client, and the work on the cluster can outlive
/// it, so only the controller can say that it is gone. No call waits for the controller. The answer
/// comes with the exit of another child.
class ClusterExecution : public Execution {
 public:
  void childExited(int waitStatus) final;
  void otherChildExited(int pid, int waitStatus) final;
  void noteStartRecorded() final;
  void askToEnd(int signal) override;
  void kill() final;
  bool gone() final;
  std::optional<std::string> abandon() final;
  [[nodiscard]] std::optional<ResourceUsage> usage() const final { return std::nullopt; }

  /// Kills every process below this one, and has Slurm remove the work. Once is the same as twice.
  void remove();

 protected:
  /// `client` runs `command`. `title` names the work in errors.
  ClusterExecution(std::string title, const ChildPlan& command, ChildPlan client,
                   bool splitsErrors);

  /// Brings the state up to date with what the client has said.
  virtual void readMessages() = 0;

  /// The client has ended by itself. Leads to end(), now or after a call.
  virtual void judgeEnd(int waitStatus) = 0;

  /// These two run in calls. The first throws Error; the second describes what may be left.
  virtual void signalOnCluster(int number, Instant deadline) const = 0;
  [[nodiscard]] virtual std::string removeFromCluster() const = 0;

  /// With `mayBeLeft`, the end is known only after the removal.
  void end(Outcome outcome, bool mayBeLeft);

  NodeReports reports_;
  SlurmClient client_;
  SrunMessages& messages_ = client_.messages();
  CallQueue calls_;

 private:
  /// The client's exit is acted on once the command's reports are in the store.
  void takeExitAfterReports();
  [[nodiscard]] std::string sendSignals(std::initializer_list<int> numbers) const;
  void takeSurvivor(const std::string& survivor);

  std::string title_;
  std::string program_;
  std::string cwd_;
  std::optional<int> untakenExit_;
  std::optional<Outcome> startFailure_;
  std::optional<Outcome> verdict_;       ///< Waits for the removal.
  std::optional<std::string> survivor_;  ///< Set once the work is known to be gone, or given up on.
  Instant::duration termTook_{};
  bool stopping_ = false;
  bool killed_ = false;
  bool removing_ = false;
};

}  // namespace bg
