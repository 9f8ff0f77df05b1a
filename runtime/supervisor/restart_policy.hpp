#pragma once

#include <optional>

#include "store/base/clock.hpp"
#include "store/base/error.hpp"
#include "store/model/recipe.hpp"
#include "store/model/task.hpp"

namespace bg {

/// Decides whether an attempt that has ended is followed by another, under --retries or --restart.
class RestartPolicy {
 public:
  /// An attempt that lasts this long, and was ready if it can be, is healthy.
  static constexpr Millis kHealthyRun = 10s;
  static constexpr int kMostQuickFailures = 5;

  explicit RestartPolicy(const Recipe& recipe)
      : restart_(recipe.restart), retries_(recipe.retries), firstPause_(recipe.retryDelay) {}

  /// Whether --restart answers such an end. A command that cannot be started at the task's `first`
  /// attempt is more likely mistyped than being rebuilt.
  [[nodiscard]] bool restartsAfter(const Outcome& outcome, bool first) const;

  /// The pause before the next attempt, or nothing if the task ends. If it ends for its quick
  /// failures, `outcome` is made to say so. `attempt` does not count those that a restart by hand
  /// ended.
  std::optional<Millis> pauseAfter(Outcome& outcome, int attempt, bool first, bool healthy);

  /// An attempt was ended for a restart by hand, or a watched file has changed. That clears the
  /// record of failures.
  void startAfresh(bool healthy = false);

 private:
  [[nodiscard]] bool givesUp() const;
  Millis backOff(bool healthy);

  Restart restart_;
  int retries_;
  Millis firstPause_;
  Millis pause_ = 0ms;
  int quickFailures_ = 0;
  bool wasHealthy_ = false;
};

/// Outwaits a shortage of processes or memory, for five seconds in all. Otherwise one moment of it
/// would pass the turn down a queue or a batch, and fail all of it.
class ShortageBackOff {
 public:
  /// The pause before the next try, or nothing if `error` is another or has lasted too long.
  std::optional<Millis> pauseAfter(const Error& error);

 private:
  Millis pause_ = 0ms;
};

}  // namespace bg
