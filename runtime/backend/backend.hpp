#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/execution/execution.hpp"

namespace bg {

/// Where a task's commands run: on this machine, or through Slurm.
class Backend {
 public:
  static const Backend& of(const Recipe& recipe);
  static const Backend& of(const Task& task);
  virtual ~Backend() = default;

  /// Makes ready an attempt at the command of the task `id`. A batch's command is its runner.
  [[nodiscard]] virtual std::unique_ptr<Execution> prepare(const Home& home, const Recipe& recipe,
                                                           std::string_view id,
                                                           const ChildPlan& command) const = 0;

  /// For that runner: what prepare() has got for it.
  [[nodiscard]] virtual Allocation allocation() const = 0;

  /// Makes ready an attempt at one of its items.
  [[nodiscard]] virtual std::unique_ptr<Execution> prepareItem(const Allocation& allocation,
                                                               const Recipe& recipe,
                                                               std::string_view id, int64_t number,
                                                               const ChildPlan& command) const = 0;

  /// Whether the supervisor's stop of a batch reaches its items, without the help of their lanes.
  [[nodiscard]] virtual bool stopReachesItems() const = 0;

  virtual void signal(const Task& task, int number) const = 0;

  /// As killRemains(), for the remains that are this backend's, of tasks of any.
  [[nodiscard]] virtual std::vector<std::string> removeRemains(
      const std::vector<Task>& lost) const = 0;
};

/// Sends a signal to a running task's processes. For tools, outside the supervisor.
inline void signalTask(const Task& task, int number) {
  Backend::of(task).signal(task, number);
}

/// Kills what can be identified of tasks whose supervisors are gone. Returns for each task a
/// description of what would not die, empty if nothing is left. A row that the store's
/// lifelines do not bear out, as in a copy or a backup, has nothing signalled.
std::vector<std::string> killRemains(const Home& home, std::vector<Task> lost);

}  // namespace bg
