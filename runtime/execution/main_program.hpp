#pragma once

#include <vector>

#include "runtime/process/process.hpp"

namespace bg {

/// Asks the program that a command stands for to end, and none of that program's children.
///
/// A shell passes no signal on, so there it is what the shell is running. The shell stands still
/// until that has ended, and then gets the signal itself. So it starts nothing further, and its end
/// hangs up no terminal too soon.
class MainProgramStop {
 public:
  MainProgramStop(const Process& command, int signal);

  /// When this is readable, call advance(). -1 once all have been signalled.
  [[nodiscard]] int descriptor() const { return programs_.empty() ? -1 : programs_.back().get(); }
  void advance();

 private:
  void signalShellsIfDue();

  int signal_;
  std::vector<Process> shells_;
  std::vector<Fd> programs_;  ///< The pidfds of those that have not been seen to end.
};

}  // namespace bg
