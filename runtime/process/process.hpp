#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "store/base/file.hpp"

namespace bg {

/// A process as /proc showed it at one moment. The pid and the start time identify it together.
struct Process {
  int pid = 0;
  int64_t startTicks = 0;
  int parent = 0;
  int group = 0;
  int session = 0;
  bool exited = false;  ///< It only waits to be reaped.
  bool stopped = false;
  int64_t cpuTicks = 0;  ///< Its own and those of the children that it has reaped.
  int64_t residentPages = 0;
  std::string name;

  /// Whether this very process still exists, if only to be reaped.
  [[nodiscard]] bool exists() const;

  /// A pidfd for this very process; empty if it is gone, whoever has its pid now.
  [[nodiscard]] Fd open() const;

  /// Signals this very process. False if it is gone or not ours to signal.
  bool signal(int number) const;
};

/// Throws if this process could signal no other, for want of pidfds.
void requirePidfds();

std::optional<Process> findProcess(int pid);

}  // namespace bg
