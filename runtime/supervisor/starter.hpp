#pragma once

#include <memory>
#include <optional>

#include "runtime/supervisor/attempt.hpp"
#include "runtime/supervisor/launch_input.hpp"

namespace bg {

/// Knows what a task is to run, as last edited, and forks an attempt at it when it has its turn.
class Starter {
 public:
  Starter(Assignment assignment, Handoff& launcher)
      : assignment_(std::move(assignment)),
        revision_(assignment_.history.revision),
        input_(assignment_, launcher) {}

  LaunchInput& input() { return input_; }

  [[nodiscard]] const Assignment& assignment() const { return assignment_; }
  [[nodiscard]] int64_t revision() const { return revision_; }

  /// The supervisor's half of the handoff. Nothing if the launch was aborted. Throws SystemError if
  /// a task that cannot wait cannot be forked.
  std::optional<Admission> awaitStanding(Handoff& launcher);

  void adopt(const Revision& revision);

  /// Forks an attempt and keeps it for take(). If that fails, retryAt() or failure() says what
  /// next.
  const Attempt* prepare(const Lease& lease);

  std::unique_ptr<Attempt> take() { return std::move(prepared_); }

  /// When to try again, while a shortage of processes or memory may still pass.
  [[nodiscard]] std::optional<Instant> retryAt() const { return retryAt_; }
  void forgetRetry() { retryAt_.reset(); }

  /// Why it has given up, if it has.
  [[nodiscard]] const std::optional<Outcome>& failure() const { return failure_; }

 private:
  [[nodiscard]] SetupReport setupReport() const;
  /// The socket of an interactive task, made on the first call; otherwise -1. Throws SystemError.
  int listener();

  Assignment assignment_;
  int64_t revision_;
  LaunchInput input_;
  Fd listener_;
  std::unique_ptr<Attempt> prepared_;
  Millis backOff_ = 0ms;
  std::optional<Instant> retryAt_;
  std::optional<Outcome> failure_;
};

}  // namespace bg
