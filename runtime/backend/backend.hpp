#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/execution/execution.hpp"

// Chooses between this machine and Slurm for a task.

namespace bg {

/// Makes ready an attempt at `command`, wherever `recipe` says that the task `id` runs. A batch's
/// command is its runner.
std::unique_ptr<Execution> prepareExecution(const Home& home, const Recipe& recipe,
                                            std::string_view id, const ChildPlan& command);

/// Sends a signal to a running task's processes. For tools, outside the supervisor.
void signalTask(const Task& task, int number);

/// Kills what can be identified of tasks whose supervisors are gone. Returns for each task a
/// description of what would not die, empty if nothing is left. A row that the store's
/// lifelines do not bear out, as in a copy or a backup, has nothing signalled.
std::vector<std::string> killRemains(const Home& home, std::vector<Task> lost);

}  // namespace bg
