#pragma once

#include "runtime/ipc/handoff.hpp"

namespace bg {

/// Serves the task that arrives on `launcher`, from its launch to the delivery of its end.
/// The process starts with all signals blocked. Returns false if no task arrived.
bool supervise(Handoff launcher);

}  // namespace bg
