#pragma once

#include <poll.h>

#include <optional>
#include <string>

#include "runtime/ipc/handoff.hpp"
#include "runtime/process/child.hpp"
#include "runtime/process/descriptors.hpp"

namespace bg {

/// The file or pipe that was redirected to a task's launcher, if one was.
///
/// A file is opened anew for each attempt, whatever has become of its name. A pipe is passed on
/// through one of our own, without being copied, since only that tells whether an attempt has read
/// from it.
class LaunchInput {
 public:
  /// Takes the descriptor from the launcher. Throws SystemError.
  LaunchInput(const Assignment& assignment, Handoff& launcher);

  /// Gives a command this input, if that is the one that `recipe` names.
  void connect(const Recipe& recipe, ChildPlan& command) const;

  /// What to poll for, and what to call when that has happened.
  [[nodiscard]] pollfd source() const;
  void relay();

  /// Whether a further attempt would not get all that the first did.
  [[nodiscard]] bool spent() const;

  /// At the task's end. Lets the pipe's writer know that nobody reads it.
  void close(const Outcome& outcome);

 private:
  Home home_;
  std::string id_;
  std::optional<std::string> name_;  ///< As the recipe had it at the launch.
  Fd given_;
  Pipe own_;
  int64_t relayed_ = 0;
  bool ownIsFull_ = false;
};

}  // namespace bg
