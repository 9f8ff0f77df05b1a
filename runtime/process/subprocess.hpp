#pragma once

#include <string>

#include "runtime/process/child.hpp"
#include "store/base/clock.hpp"

namespace bg {

struct HelperRun {
  Outcome outcome;
  std::string output;  ///< The end of its stdout and stderr.

  Fd rest;  ///< Its output pipe, if a child that it left still holds that.

  [[nodiscard]] bool succeeded() const { return outcome.status() == Status::Completed; }

  /// The outcome and the last line of output, for an error message.
  [[nodiscard]] std::string failure() const;
};

/// Reads `rest` to its end or until `deadline`, so that whoever writes to it meets no broken pipe.
void discardOutput(Fd rest, Instant deadline);

/// Runs a short program to its exit. At `timeout` it is killed with its descendants.
HelperRun runHelper(ChildPlan plan, Millis timeout);

}  // namespace bg
