#include "store/model/calendar.hpp"

#include <algorithm>
#include <array>
#include <ctime>

#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/model/time_zone.hpp"

namespace bg {
namespace {

constexpr int64_t kMinuteSeconds = 60;
constexpr int64_t kHourSeconds = 60 * kMinuteSeconds;
constexpr int64_t kDaySeconds = 24 * kHourSeconds;

struct CronField {
  std::string_view what;
  int64_t least;
  int64_t most;
  std::string_view names;  ///< From `least` on.
};

constexpr CronField kMinuteField{"minute", 0, 59, ""};
constexpr CronField kHourField{"hour", 0, 23, ""};
constexpr CronField kDayField{"day of the month", 1, 31, ""};
constexpr CronField kMonthField{
    "month", 1, 12,
    "january february march april may june july august september october november december"};
constexpr CronField kWeekdayField{
    "day of the week", 0, 7, "sundays mondays tuesdays wednesdays thursdays fridays saturdays"};

constexpr auto kCalendarWords = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"minutely minute", "* * * * *"},
     {"hourly hour", "0 * * * *"},
     {"daily day midnight", "0 0 * * *"},
     {"weekly week", "0 0 * * 0"},
     {"monthly month", "0 0 1 * *"},
     {"quarterly quarter", "0 0 1 */3 *"},
     {"yearly annually year", "0 0 1 1 *"}});

bool isAmongWords(std::string_view word, std::string_view words) {
  return std::ranges::count(split(words, ' '), word) > 0;
}

int64_t cronValue(const CronField& field, std::string_view text) {
  int64_t named = field.least;
  for (const std::string_view name : split(field.names, ' ')) {
    if (text.size() >= 3 && name.starts_with(text)) return named;
    ++named;
  }
  const std::optional<int64_t> number = toInteger(text);
  if (number && *number >= field.least && *number <= field.most) return *number;
  throw UsageError(formatted("'{}' is no {}", visible(text), field.what));
}

/// Adds one of *, N and N-M, where the first and the last may have a /STEP.
void addCronRange(const CronField& field, std::string_view text, std::bitset<64>& values) {
  const size_t slash = text.find('/');
  const std::string_view range = text.substr(0, slash);
  const size_t dash = range.find('-');
  const int64_t step = slash == text.npos ? 1 : toInteger(text.substr(slash + 1)).value_or(0);
  if (step < 1 || step > field.most + 1 ||
      (slash != text.npos && range != "*" && dash == text.npos))
    throw UsageError(formatted("'{}' is no step of the {}, as */2 is", visible(text), field.what));
  const int64_t first = range == "*" ? field.least : cronValue(field, range.substr(0, dash));
  int64_t last = range == "*" ? field.most : first;
  if (dash != text.npos) last = cronValue(field, range.substr(dash + 1));
  const bool ofWeek = &field == &kWeekdayField;
  if (last < first && ofWeek) last += 7;
  if (last < first) throw UsageError(formatted("the range '{}' runs backwards", visible(range)));
  for (int64_t value = first; value <= last; value += step)
    values.set(static_cast<size_t>(ofWeek ? value % 7 : value));
}

std::bitset<64> cronValues(const CronField& field, std::string_view text) {
  std::bitset<64> values;
  for (const std::string_view part : split(text, ',')) addCronRange(field, part, values);
  if (values.none()) throw UsageError(formatted("it names no {}", field.what));
  return values;
}

/// "MINUTE HOUR", from 9:00, 3am, 3:30pm, noon or midnight.
std::optional<std::string> clockFields(std::string_view text) {
  if (text == "noon") return "0 12";
  if (text == "midnight") return "0 0";
  const bool afternoon = text.ends_with("pm");
  const bool twelveHours = afternoon || text.ends_with("am");
  if (twelveHours) text.remove_suffix(2);
  const size_t colon = text.find(':');
  if (colon == text.npos && !twelveHours) return std::nullopt;
  const std::string_view minute = colon == text.npos ? "0" : text.substr(colon + 1);
  int64_t hour = cronValue(kHourField, text.substr(0, colon));
  if (twelveHours && (hour < 1 || hour > 12))
    throw UsageError(formatted("{} is no hour with am or pm", hour));
  if (twelveHours) hour = hour % 12 + (afternoon ? 12 : 0);
  return formatted("{} {}", cronValue(kMinuteField, minute), hour);
}

std::vector<std::string> calendarWords(std::string_view text) {
  std::string plain = lowerCase(trimmed(text));
  std::ranges::replace(plain, '\t', ' ');
  for (const std::string_view dash : {"..", "–"}) {
    for (size_t at = 0; (at = plain.find(dash)) != plain.npos;) plain.replace(at, dash.size(), "-");
  }
  std::vector<std::string> words;
  for (const std::string_view word : split(plain, ' ')) {
    if (word.empty() || isAmongWords(word, "every at on")) continue;
    if (!words.empty() && (isAmongWords(word, "am pm") || words.back().ends_with(','))) {
      words.back() += word;
    } else {
      words.emplace_back(word);
    }
  }
  return words;
}

/// Any spelling as five fields.
std::string cronFields(std::string_view text) {
  std::vector<std::string> words = calendarWords(text);
  if (words.size() == 5) return joined(words, " ");
  for (const auto& [names, fields] : kCalendarWords) {
    if (words.size() == 1 &&
        isAmongWords(words[0].substr(words[0].starts_with('@') ? 1 : 0), names))
      return std::string(fields);
  }
  std::optional<std::string> clock;
  std::optional<std::string> days;
  for (const std::string& word : words) {
    const std::optional<std::string> time = clockFields(word);
    if (time ? clock.has_value() : days || std::isalpha(static_cast<unsigned char>(word[0])) == 0)
      throw UsageError("it has neither five cron fields, nor days and one time");
    (time ? clock : days) = time.value_or(word);
  }
  if (!clock && !days) throw UsageError("it is empty");
  std::string weekdays = days.value_or("*");
  if (isAmongWords(weekdays, "daily day")) weekdays = "*";
  if (isAmongWords(weekdays, "weekday weekdays")) weekdays = "1-5";
  if (isAmongWords(weekdays, "weekend weekends")) weekdays = "6,0";
  return formatted("{} * * {}", clock.value_or("0 0"), weekdays);
}

bool hasCronValue(const std::bitset<64>& values, int64_t value) {
  return values.test(static_cast<size_t>(value));
}

}  // namespace

Calendar::Calendar(std::string_view text) {
  const std::string line = cronFields(text);
  const std::vector<std::string_view> fields = split(line, ' ');
  minutes_ = cronValues(kMinuteField, fields.at(0));
  hours_ = cronValues(kHourField, fields.at(1));
  days_ = cronValues(kDayField, fields.at(2));
  months_ = cronValues(kMonthField, fields.at(3));
  weekdays_ = cronValues(kWeekdayField, fields.at(4));
  eitherDay_ = !fields.at(2).starts_with('*') && !fields.at(4).starts_with('*');

  constexpr auto kLengths = std::to_array<size_t>({31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31});
  for (size_t month = 1; month <= kLengths.size(); ++month) {
    const Values upToLast = days_ << (days_.size() - 1 - kLengths.at(month - 1));
    if (months_.test(month) && (eitherDay_ || upToLast.any())) return;
  }
  throw UsageError("that date never comes");
}

bool Calendar::hasDay(int64_t local) const {
  const time_t time = local;
  tm date{};
  gmtime_r(&time, &date);
  const bool byDate = hasCronValue(days_, date.tm_mday);
  const bool byWeek = hasCronValue(weekdays_, date.tm_wday);
  return hasCronValue(months_, date.tm_mon + 1) &&
         (eitherDay_ ? byDate || byWeek : byDate && byWeek);
}

bool Calendar::hasMinute(int64_t local) const {
  return hasCronValue(minutes_, local / kMinuteSeconds % 60) &&
         hasCronValue(hours_, local / kHourSeconds % 24) && hasDay(local);
}

bool Calendar::comesAt(int64_t unixSeconds) const {
  const int64_t offset = localOffset(unixSeconds);
  const int64_t local = unixSeconds + offset;
  if (hours_.count() == 24) return hasMinute(local);
  for (int64_t skipped = unixSeconds + localOffset(unixSeconds - kMinuteSeconds); skipped < local;
       skipped += kMinuteSeconds) {
    if (hasMinute(skipped)) return true;
  }
  if (!hasMinute(local)) return false;
  const int64_t earlier = localOffset(unixSeconds - 3 * kHourSeconds);
  const bool repeated = earlier > offset && localOffset(local - earlier) == earlier;
  return !repeated;
}

int64_t Calendar::after(int64_t unixSeconds) const {
  // Any date falls on every day of the week in time, so this ends.
  int64_t time = (std::max(unixSeconds, kDaySeconds) / kMinuteSeconds + 1) * kMinuteSeconds;
  while (!comesAt(time)) {
    const int64_t local = time + localOffset(time);
    const bool near = hasDay(local) || hasDay(local + kDaySeconds);
    time += near ? kMinuteSeconds : kDaySeconds / 2;
  }
  return time;
}

}  // namespace bg
