#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace bg {

/// Unix milliseconds for a local time such as "23:30", "9:30 pm" or "noon", with "today",
/// "tomorrow" or a weekday before or after it. Unless the day is "today", that is the first such
/// time after `now`. `text` is in lower case.
std::optional<int64_t> comingTimeOfDay(std::string_view text, int64_t now);

}  // namespace bg
