#pragma once

#include <optional>
#include <string>

#include "runtime/supervisor/attempt.hpp"

namespace bg {

/// A script that runs beside a task's command, in its directory and environment and with the
/// command's pid in BG_PID. It is one of the task's processes, and the supervisor reaps it.
class SideScript {
 public:
  /// Throws SystemError.
  SideScript(ChildRole role, const Assignment& assignment, const Attempt& attempt,
             const std::string& script);
  SideScript(const SideScript&) = delete;
  SideScript& operator=(const SideScript&) = delete;

  /// Kills its process group if it still runs.
  ~SideScript();

  /// Reports a reaped child. If that was the script, returns how it ended, with the last line of
  /// its output in the error.
  std::optional<Outcome> reaped(int pid, int waitStatus);

 private:
  Fd output_;
  Child child_;
  bool running_ = true;
};

}  // namespace bg
