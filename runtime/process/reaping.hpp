#pragma once

#include "store/model/task.hpp"

namespace bg {

/// Reaps one child that has exited, and returns its pid; 0 if there is none.
int reapChild(int& waitStatus);

/// What those children used, without the supervisors of tasks that were started inside this one.
ResourceUsage usageOfReaped();

/// Starts that count anew.
void forgetUsageOfReaped();

}  // namespace bg
