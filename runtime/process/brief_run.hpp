#pragma once

#include <string>

#include "runtime/process/subprocess.hpp"
#include "store/base/clock.hpp"

namespace bg {

/// A short program, run to its exit by the constructor. At `timeout` it is killed with its
/// descendants.
class BriefRun {
 public:
  BriefRun(ChildPlan plan, Millis timeout);

  [[nodiscard]] const Outcome& outcome() const { return program_.outcome().value(); }
  [[nodiscard]] bool succeeded() const { return outcome().status() == Status::Completed; }

  /// The last 16 KiB of its stdout and stderr.
  [[nodiscard]] const std::string& output() const { return output_; }

  /// The outcome and the last line of output, for an error message.
  [[nodiscard]] std::string failure() const;

  /// Reads on until the timeout while children that it left hold its output, so that they meet no
  /// broken pipe.
  void outlastChildren();

 private:
  void step();

  Instant deadline_;
  Subprocess program_;
  std::string output_;
};

}  // namespace bg
