#pragma once

#include <optional>
#include <string>

#include "store/base/clock.hpp"
#include "store/model/calendar.hpp"
#include "store/model/recipe.hpp"

namespace bg {

/// When the runs of --every are due. Times are Unix milliseconds.
class Schedule {
 public:
  /// Throws a UsageError unless its `every` is a calendar, or what intervalText() gives.
  explicit Schedule(const Recipe& recipe);

  /// An interval as it is stored, to the millisecond: "1h30m".
  static std::string intervalText(Millis interval);

  [[nodiscard]] bool isInterval() const { return !calendar_; }

  /// The first run's time, which is no sooner than `start`.
  [[nodiscard]] int64_t first(int64_t start) const;

  struct Step {
    int64_t next = 0;
    int64_t missed = 0;  ///< The times after `due` that had passed by `start`.
  };

  /// What follows a run that was `due`, and began at `start`.
  [[nodiscard]] Step after(int64_t due, int64_t start) const;

 private:
  Millis interval_;
  std::optional<Calendar> calendar_;
  std::optional<std::string> zone_;
};

}  // namespace bg
