#pragma once

#include <csignal>

#include "runtime/handoff.hpp"

namespace bg {

/// The signals that a supervisor takes through its queue. They are blocked from its first instant.
sigset_t supervisorSignals();

/// Serves the task that arrives on `launcher`, from its launch to the delivery of its end.
/// Returns false if no task arrived.
bool supervise(Handoff launcher);

}  // namespace bg
