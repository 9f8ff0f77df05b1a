#pragma once

#include <optional>
#include <string>

#include "store/base/clock.hpp"
#include "store/model/task.hpp"

namespace bg {

/// Times the silence of the processes below this one, for --idle-timeout. Its clock stands still
/// during a suspend.
class IdleWatch {
 public:
  /// Nothing while a silence is not the command's own doing. The next one is timed from its start.
  void setLimit(std::optional<Millis> limit);
  void noteActivity();
  /// On SIGCHLD: a pause, and the end of one, begin the silence anew.
  void notePauses();

  [[nodiscard]] Instant deadline() const { return limit_ ? since_ + *limit_ : kNever; }

  /// The attempt's failure, if the deadline has passed and the task is not paused.
  std::optional<Outcome> look(const std::string& id);

 private:
  std::optional<Millis> limit_;
  Instant since_;
};

}  // namespace bg
