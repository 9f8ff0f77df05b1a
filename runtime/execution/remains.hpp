#pragma once

#include <string>
#include <vector>

#include "store/model/home.hpp"
#include "store/model/task.hpp"

namespace bg {

/// A copy of a store reads its original's running tasks as lost, and must not kill them.
bool runsForAnotherStore(const Home& home, const Task& task);

/// killRemains for the processes on this machine. With the subreaper gone there is no tree to walk,
/// so a process is recognised by being in the supervisor's session, by the task's id in its
/// environment or by the task's pipe as its output, or else by descending from such a process.
std::vector<std::string> killLocalRemains(const Home& home, const std::vector<Task>& lost);

}  // namespace bg
