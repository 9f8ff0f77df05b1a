#pragma once

#include <utility>
#include "cmd/cli/command_line.hpp"

namespace bg {

inline constexpr int kOwnFailure = 125;  ///< For commands whose other codes are a task's.
inline constexpr int kTryLater = 75;  ///< EX_TEMPFAIL: a deadline passed, or the task still runs.

/// The body of every main: runs `command`, and turns what it throws into a message and an exit
/// code.
int runCommand(const Manual& manual, int argc, char** argv, int (*command)(CommandLine&));

/// A command that is a link to bg-tools. Defining one at namespace scope adds it there.
struct LinkedCommand {
  LinkedCommand(const Manual& itsManual, int (*itsBody)(CommandLine&)) noexcept
      : manual(itsManual), body(itsBody), next(std::exchange(first, this)) {}

  static inline const LinkedCommand* first = nullptr;
  const Manual& manual;
  int (*body)(CommandLine&);
  const LinkedCommand* next;
};

}  // namespace bg
