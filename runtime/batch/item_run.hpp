#pragma once

#include "runtime/batch/lane.hpp"
#include "runtime/process/child.hpp"
#include "runtime/process/signals.hpp"

namespace bg {

/// Runs one item to its end, by the rules of a task's life, and sends its output over `link`.
/// `signals` gives SIGCHLD, and SIGTERM when the whole batch is being stopped.
ItemReport runItem(const Batch& batch, int64_t number, ChildPlan& command, SignalQueue& signals,
                   const LaneLink& link);

}  // namespace bg
