#include "cmd/cli/time_of_day.hpp"

#include <ctime>

#include "store/base/strings.hpp"

namespace bg {
namespace {

std::optional<std::tm> readWhole(const std::string& text,
                                 std::initializer_list<const char*> formats) {
  for (const char* format : formats) {
    std::tm parts{};
    const char* end = strptime(text.c_str(), format, &parts);
    if (end != nullptr && *end == '\0') return parts;
  }
  return std::nullopt;
}

std::optional<std::tm> readClock(const std::string& text) {
  if (text == "noon") return std::tm{.tm_hour = 12};
  if (text == "midnight") return std::tm{};
  return readWhole(text, {"%H:%M", "%H:%M:%S", "%I:%M%p", "%I:%M:%S%p", "%I%p"});
}

}  // namespace

std::optional<int64_t> comingTimeOfDay(std::string_view text, int64_t now) {
  const time_t seconds = now / 1000;
  std::tm today{};
  localtime_r(&seconds, &today);
  std::optional<int> daysAhead;
  int period = 1;  // After how many days the same words fit again.
  std::string clock;
  for (const std::string_view word : split(text, ' ')) {
    const std::optional<std::tm> weekday = readWhole(std::string(word), {"%a"});
    if (!daysAhead && (word == "today" || word == "tomorrow")) {
      daysAhead = word == "today" ? 0 : 1;
      period = 0;
    } else if (!daysAhead && weekday) {
      period = 7;
      daysAhead = (weekday->tm_wday - today.tm_wday + period) % period;
    } else if (word != "at") {
      clock += word;
    }
  }
  const std::optional<std::tm> time = readClock(clock);
  if (!time) return std::nullopt;
  // By the calendar, since a day on which the clocks change does not have 24 hours.
  const auto after = [&](int days) {
    std::tm parts = *time;
    parts.tm_year = today.tm_year;
    parts.tm_mon = today.tm_mon;
    parts.tm_mday = today.tm_mday + days;
    parts.tm_isdst = -1;
    return int64_t{mktime(&parts)} * 1000;
  };
  const int64_t first = after(daysAhead.value_or(0));
  return first > now ? first : after(daysAhead.value_or(0) + period);
}

}  // namespace bg
