#pragma once

#include <cstdint>
#include <optional>

// A caller's resource limits are meant for the command, and not for the process that looks after
// it.

namespace bg {

/// Raises this process's soft limits on file size, CPU time and descriptors as far as it may.
void liftOwnLimits();

/// Undoes that. Safe between fork and exec.
void restoreCallersLimits();

/// The size past which no descendant of this process can write a file.
std::optional<int64_t> hardFileSizeLimit();

/// How many CPUs this process may use.
int64_t usableCpus();

}  // namespace bg
