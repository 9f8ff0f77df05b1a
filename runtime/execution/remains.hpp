#pragma once

#include <string>
#include <vector>

#include "store/model/task.hpp"

namespace bg {

/// killRemains for the processes on this machine. With the subreaper gone there is no tree to walk,
/// so a process is recognised by being in the supervisor's session, by the task's id in its
/// environment or by the task's pipe as its output, or else by descending from such a process.
std::vector<std::string> killLocalRemains(const std::vector<Task>& lost);

}  // namespace bg
