#pragma once

#include "cmd/cli/command_line.hpp"

namespace bg {

inline constexpr int kOwnFailure = 125;  ///< For commands whose other codes are a task's.
inline constexpr int kTryLater = 75;  ///< EX_TEMPFAIL: a deadline passed, or the task still runs.

/// The body of every main: runs `command`, and turns what it throws into a message and an exit
/// code.
int runCommand(const Manual& manual, int argc, char** argv, int (*command)(CommandLine&));

}  // namespace bg
