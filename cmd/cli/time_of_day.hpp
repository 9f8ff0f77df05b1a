#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace bg {

enum class Toward { Past, Future };

/// A day, a time, or both in either order, as people type them.
struct DayAndTime {
  /// "tomorrow", "fri", "1 apr" or "2027-4-1". What the words leave open is unset.
  struct Day {
    std::optional<int> fromToday;
    std::optional<int> weekday;
    std::optional<int> year;
    std::optional<int> month;
    int ofMonth = 0;
  };

  /// "23:30", "9:30 pm", "noon" or "07:00:00.5+02:00". A day alone means its start.
  struct Time {
    int hour = 0;
    int minute = 0;
    int second = 0;
    int64_t millis = 0;
    std::optional<int64_t> secondsEast;  ///< Of its zone. Without one it is local.
  };

  /// `text` is in lower case.
  static std::optional<DayAndTime> read(std::string_view text);

  /// Unix milliseconds. Where the words fit many moments, the nearest on that side of `now`.
  /// Nothing for a day that its month does not have.
  [[nodiscard]] std::optional<int64_t> nearest(int64_t now, Toward toward) const;

  Day day;
  Time time;
};

}  // namespace bg
