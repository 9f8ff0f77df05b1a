#pragma once

#include <memory>
#include <optional>

#include "runtime/pattern/line_matcher.hpp"
#include "runtime/supervisor/side_script.hpp"

namespace bg {

/// Finds out when one attempt is ready: a line of its output has matched, and then its script has
/// passed, of the two that the recipe has. With neither, it listens on its port.
class ReadyWatch {
 public:
  /// The attempt's output starts at `offset`.
  ReadyWatch(const Assignment& assignment, const Attempt& attempt, int64_t offset);

  /// Looks at what has been written since the last call.
  void takeOutput(bool ended);

  void reaped(int pid, int waitStatus);

  /// Tries the script or looks at the port if that is due, or gives up on a try that hangs.
  void advance();

  /// The attempt is ending, so that no script is to run any more.
  void stopTrying();

  /// When to call advance().
  [[nodiscard]] Instant deadline() const { return matcher_ ? kNever : due_; }

  [[nodiscard]] std::optional<int64_t> readyTime() const { return readyTime_; }

  /// Adds to the error of the attempt's `outcome` what kept it from being ready, if that is known.
  void explain(Outcome& outcome) const;

 private:
  void lookAtPort(PortWatch& port);
  void tryLater(std::string failure);

  const Assignment& assignment_;
  const Attempt& attempt_;
  Home home_{assignment_.home};
  int64_t offset_;
  std::unique_ptr<LineMatcher> matcher_;  ///< Until a line has matched.
  std::optional<SideScript> script_;
  Instant due_;  ///< Of the next try, or the end of this one's time.
  Instant began_ = now();
  Millis pause_ = 0ms;
  std::optional<std::string> lastFailure_;
  std::optional<int64_t> readyTime_;
};

}  // namespace bg
