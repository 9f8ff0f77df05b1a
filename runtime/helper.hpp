#pragma once

#include <string>

#include "runtime/child.hpp"
#include "store/clock.hpp"

namespace bg {

struct HelperRun {
  Outcome outcome;
  std::string output;  ///< The end of its stdout and stderr.

  [[nodiscard]] bool succeeded() const { return outcome.status() == Status::Completed; }

  /// The outcome and the last line of output, for an error message.
  [[nodiscard]] std::string failure() const;
};

/// Runs a short program to its exit. At `timeout` it is killed with its descendants.
HelperRun runHelper(ChildPlan plan, Millis timeout);

}  // namespace bg
