#include "cmd/cli/time_of_day.hpp"

#include <chrono>
#include <ctime>

#include "store/base/strings.hpp"

namespace bg {
namespace {

namespace calendar = std::chrono;

std::optional<std::tm> readWhole(const std::string& text,
                                 std::initializer_list<const char*> formats) {
  for (const char* format : formats) {
    std::tm parts{};
    const char* end = strptime(text.c_str(), format, &parts);
    if (end != nullptr && *end == '\0') return parts;
  }
  return std::nullopt;
}

std::optional<DayAndTime::Day> readDay(const std::string& text) {
  using Day = DayAndTime::Day;
  if (text.empty()) return Day{};
  if (text == "yesterday") return Day{.fromToday = -1};
  if (text == "today") return Day{.fromToday = 0};
  if (text == "tomorrow") return Day{.fromToday = 1};
  if (const auto parts = readWhole(text, {"%a"})) return Day{.weekday = parts->tm_wday};
  if (const auto parts = readWhole(text, {"%d %b", "%b %d"})) {
    return Day{.month = parts->tm_mon + 1, .ofMonth = parts->tm_mday};
  }
  const auto parts = readWhole(text, {"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %b %Y", "%b %d %Y"});
  if (!parts || parts->tm_year < 70) return std::nullopt;
  return Day{.year = parts->tm_year + 1900, .month = parts->tm_mon + 1, .ofMonth = parts->tm_mday};
}

/// `text` has no spaces.
std::optional<DayAndTime::Time> readTime(std::string text) {
  DayAndTime::Time time;
  if (const size_t start = std::min(text.find_first_of("+-z"), text.find("utc"));
      start != std::string::npos) {
    const std::string zone = text.substr(start);
    const auto offset = readWhole(zone == "z" || zone == "utc" ? "Z" : zone, {"%z"});
    if (!offset) return std::nullopt;
    time.secondsEast = offset->tm_gmtoff;
    text.resize(start);
  }
  if (const size_t point = text.find('.'); point != std::string::npos) {
    const std::string digits = text.substr(point + 1);
    text.resize(point);
    if (!readWhole(text, {"%H:%M:%S"}) ||
        digits.find_first_not_of("0123456789") != std::string::npos) {
      return std::nullopt;
    }
    time.millis = toInteger((digits + "000").substr(0, 3)).value_or(0);
  }
  if (text.empty() || text == "midnight") return time;
  const auto parts = readWhole(text == "noon" ? "12:00" : text,
                               {"%H:%M", "%H:%M:%S", "%I:%M%p", "%I:%M:%S%p", "%I%p"});
  if (!parts) return std::nullopt;
  time.hour = parts->tm_hour;
  time.minute = parts->tm_min;
  time.second = parts->tm_sec;
  return time;
}

/// Without commas, "at", "on", and the T of ISO 8601.
std::vector<std::string> tellingWords(std::string_view text) {
  std::string spaced(text);
  const auto isDigit = [&](size_t at) { return spaced[at] >= '0' && spaced[at] <= '9'; };
  for (size_t at = 1; at < spaced.size(); ++at) {
    if (spaced[at] == ',' || (spaced[at] == 't' && isDigit(at - 1) && isDigit(at + 1))) {
      spaced[at] = ' ';
    }
  }
  std::vector<std::string> words;
  for (const std::string_view word : split(spaced, ' ')) {
    if (!word.empty() && word != "at" && word != "on") words.emplace_back(word);
  }
  return words;
}

calendar::year_month_day dateOf(int year, int month, int day) {
  return calendar::year(year) / month / day;
}

calendar::sys_days todayFor(const DayAndTime::Time& time, int64_t now) {
  const time_t seconds = now / 1000 + time.secondsEast.value_or(0);
  std::tm parts{};
  (time.secondsEast ? gmtime_r : localtime_r)(&seconds, &parts);
  return dateOf(parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday);
}

/// By the calendar, since a day on which the clocks change does not have 24 hours.
int64_t momentOn(calendar::year_month_day date, const DayAndTime::Time& time) {
  std::tm parts{.tm_sec = time.second,
                .tm_min = time.minute,
                .tm_hour = time.hour,
                .tm_mday = static_cast<int>(unsigned{date.day()}),
                .tm_mon = static_cast<int>(unsigned{date.month()}) - 1,
                .tm_year = int{date.year()} - 1900,
                .tm_isdst = -1};
  const int64_t seconds = time.secondsEast ? timegm(&parts) - *time.secondsEast : mktime(&parts);
  return seconds * 1000 + time.millis;
}

bool fitsDay(const DayAndTime::Day& day, calendar::sys_days candidate) {
  const calendar::year_month_day date(candidate);
  if (day.month) return date == dateOf(int{date.year()}, *day.month, day.ofMonth);
  return !day.weekday || static_cast<int>(calendar::weekday(candidate).c_encoding()) == day.weekday;
}

}  // namespace

std::optional<DayAndTime> DayAndTime::read(std::string_view text) {
  const std::vector<std::string> words = tellingWords(text);
  for (auto middle = words.begin(); middle != words.end(); ++middle) {
    const std::vector<std::string> first(words.begin(), middle);
    const std::vector<std::string> second(middle, words.end());
    for (const bool dayFirst : {true, false}) {
      const std::optional<Day> day = readDay(joined(dayFirst ? first : second, " "));
      const std::string clock = joined(dayFirst ? second : first, "");
      // A zone alone, such as +05, is no time. It is more likely meant as a delay.
      if (first.empty() && clock.find_first_of("+-zu") == 0) continue;
      if (const std::optional<Time> time = readTime(clock); day && time) return {{*day, *time}};
    }
  }
  return std::nullopt;
}

std::optional<int64_t> DayAndTime::nearest(int64_t now, Toward toward) const {
  if (day.year) {
    const calendar::year_month_day date = dateOf(*day.year, day.month.value_or(0), day.ofMonth);
    return date.ok() ? std::optional(momentOn(date, time)) : std::nullopt;
  }
  const calendar::sys_days today = todayFor(time, now);
  if (day.fromToday) return momentOn(today + calendar::days(*day.fromToday), time);
  constexpr int kMostDaysToLeapDay = 8 * 366;
  const bool ahead = toward == Toward::Future;
  for (int distance = 0; distance <= kMostDaysToLeapDay; ++distance) {
    const calendar::sys_days candidate = today + calendar::days(ahead ? distance : -distance);
    if (!fitsDay(day, candidate)) continue;
    const int64_t moment = momentOn(candidate, time);
    // Today's date is never meant as that of another year.
    if ((moment > now) == ahead || day.month) return moment;
  }
  return std::nullopt;
}

}  // namespace bg
