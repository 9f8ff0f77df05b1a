#pragma once

#include "store/model/task.hpp"

namespace bg {

/// The exit code that stands for a finished task.
int exitCodeFor(const Outcome& outcome);

}  // namespace bg
