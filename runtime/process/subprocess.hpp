#pragma once

#include <poll.h>

#include <optional>
#include <string>
#include <vector>

#include "runtime/process/child.hpp"
#include "runtime/process/process.hpp"

namespace bg {

/// A running program whose output this process reads, without ever blocking on it. The caller must
/// not reap children by any other means meanwhile.
class Subprocess {
 public:
  /// Its stderr joins its stdout, unless the plan has a place for it.
  explicit Subprocess(ChildPlan plan);

  /// Adds what is readable when advance() has something to do.
  void addSources(std::vector<pollfd>& sources) const;

  /// Appends what has arrived to `output`, a pipeful at most, and notices the exit.
  void advance(std::string& output);

  /// How it ended, or failed to start; nothing while it runs.
  [[nodiscard]] const std::optional<Outcome>& outcome() const { return outcome_; }

  /// This can stay false after the exit, while a child that it left holds the output.
  [[nodiscard]] bool outputEnded() const { return !output_; }

  /// Kills it with its descendants, and makes `cause` its outcome.
  void kill(Outcome cause);

 private:
  Process process_;
  Fd exit_;
  Fd output_;
  std::optional<Outcome> outcome_;
};

}  // namespace bg
