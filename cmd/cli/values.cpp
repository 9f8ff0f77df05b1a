#include "cmd/cli/values.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "cmd/cli/console.hpp"
#include "cmd/cli/time_of_day.hpp"
#include "runtime/process/limits.hpp"
#include "runtime/process/signals.hpp"
#include "store/base/error.hpp"
#include "store/base/spelling.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

constexpr double kSecond = 1000;
constexpr double kDay = 86400 * kSecond;

struct Unit {
  std::string_view spellings;
  double amount;
};

constexpr std::array<Unit, 6> kTimeUnits{{{"ms msec msecs millisecond milliseconds", 1},
                                          {"s sec secs second seconds", kSecond},
                                          {"m min mins minute minutes", 60 * kSecond},
                                          {"h hr hrs hour hours", 3600 * kSecond},
                                          {"d day days", kDay},
                                          {"w wk wks week weeks", 7 * kDay}}};

constexpr std::array<Unit, 5> kSizeUnits{{{"b byte bytes", 1},
                                          {"k kb ki kib", 0x1p10},
                                          {"m mb mi mib", 0x1p20},
                                          {"g gb gi gib", 0x1p30},
                                          {"t tb ti tib", 0x1p40}}};

[[noreturn]] void refuse(std::string_view text, std::string_view why) {
  throw UsageError(formatted("'{}' {}", visible(abbreviated(text, 80)), why));
}

/// Lower case, and with the no-break spaces of pasted text made plain.
std::string normalised(std::string_view text) {
  std::string plain;
  forEachCharacter(text, [&](const Character& character) {
    const bool noBreak = character.codePoint == 0xA0 || character.codePoint == 0x202F;
    plain += noBreak ? " " : character.bytes;
  });
  return lowerCase(trimmed(plain));
}

std::string_view takeRun(std::string_view& text, std::string_view alphabet) {
  const std::string_view run = text.substr(0, text.find_first_not_of(alphabet));
  text = trimmed(text.substr(run.size()));
  return run;
}

std::optional<double> takeNumber(std::string_view& text) {
  const std::string_view digits = takeRun(text, "0123456789.");
  double number = 0;
  const auto [stop, error] = std::from_chars(digits.begin(), digits.end(), number);
  if (error != std::errc() || stop != digits.end()) return std::nullopt;
  return number;
}

template <size_t kCount>
std::optional<double> takeUnit(std::string_view& text, const std::array<Unit, kCount>& units) {
  const std::string_view word = takeRun(text, "abcdefghijklmnopqrstuvwxyz");
  for (const Unit& unit : units) {
    for (const std::string_view spelling : split(unit.spellings, ' ')) {
      if (spelling == word) return unit.amount;
    }
  }
  return std::nullopt;
}

std::optional<double> millisIn(std::string_view text) {
  double total = 0;
  for (bool first = true; first || !text.empty(); first = false) {
    const std::optional<double> number = takeNumber(text);
    const std::optional<double> unit = first && text.empty() ? kSecond : takeUnit(text, kTimeUnits);
    if (!number || !unit) return std::nullopt;
    total += *number * *unit;
    if (text.starts_with(", ")) text = trimmed(text.substr(1));
  }
  return total;
}

/// `text` as a day and a time, or as "@" and Unix seconds.
std::optional<int64_t> momentIn(std::string_view text, int64_t now, Toward toward) {
  const std::string plain = normalised(text);
  if (const auto seconds = plain.starts_with('@') ? toInteger(plain.substr(1)) : std::nullopt) {
    if (*seconds >= 0 && *seconds < INT64_MAX / 1000) return *seconds * 1000;
  }
  const std::optional<DayAndTime> words = DayAndTime::read(plain);
  if (!words) return std::nullopt;
  const std::optional<int64_t> time = words->nearest(now, toward);
  if (!time) refuse(text, "is not a day of that month");
  return time;
}

std::optional<std::string> futureComplaint(std::string_view text, int64_t time) {
  if (time <= unixMillis()) return std::nullopt;
  return trimmed(text).starts_with('@') ? "is in the future. After @ come seconds, not milliseconds"
                                        : "is in the future";
}

/// Read as the shorter time, these would have bg-clean delete nearly everything.
void refuseAmbiguousPast(std::string_view text) {
  std::string_view rest = trimmed(text);
  const double number = takeNumber(rest).value_or(0);
  const bool likeYear = number >= 1970 && number < 2100;
  if (rest.empty() && (likeYear || number >= 19700101)) {
    refuse(
        text,
        "could be a date or seconds. Write a date like 2026-03-14 or @1773442800, or add a unit");
  }
  if (rest == "M" || rest.starts_with("M ago")) {
    refuse(text, "could be minutes or months. Write it like 6min or 180d");
  }
}

[[noreturn]] void refuseStatus(std::string_view word) {
  if (phaseNamed(word)) refuse(word, "is not a status, but a phase of a running task");
  // What other tools call them.
  constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kSynonyms{
      {{"done ok success succeeded successful finished", "completed"},
       {"error errored failure lost timeout", "failed"},
       {"stopped canceled cancelled aborted", "killed"},
       {"queued pending held stashed", "waiting"}}};
  std::string hint = didYouMean(word, {"running", "completed", "failed", "killed", "waiting"});
  for (const auto& [words, meant] : kSynonyms) {
    if (std::ranges::count(split(words, ' '), word) > 0)
      hint = formatted(". Did you mean {}?", meant);
  }
  refuse(word, "is not a status. Use running, completed, failed or killed" + hint);
}

}  // namespace

Millis parseDuration(std::string_view text) {
  const std::optional<double> millis = millisIn(normalised(text));
  if (!millis) refuse(text, "is not a duration. Write it like 90, 1.5s, 250ms, 1h30m or 2d");
  if (*millis > 36500 * kDay) refuse(text, "is too long: the limit is 100 years");
  // Never rounded down to zero, which can mean "no limit".
  return Millis(std::max<int64_t>(std::llround(*millis), *millis > 0 ? 1 : 0));
}

int64_t parseSize(std::string_view text) {
  const std::string plain = normalised(text);
  std::string_view rest = plain;
  const std::optional<double> number = takeNumber(rest);
  const std::optional<double> unit = rest.empty() ? 1 : takeUnit(rest, kSizeUnits);
  if (!number || !unit || !rest.empty() || (*unit == 1 && plain.find('.') != std::string::npos)) {
    refuse(text, "is not a size. Write it like 4096, 64k, 20MB or 1 GiB");
  }
  if (*number * *unit > 0x1p53) refuse(text, "is too large: the limit is 8 PiB");
  return std::llround(*number * *unit);
}

int64_t parseMemory(std::string_view text) {
  const std::string word = normalised(text);
  const int64_t bytes = word == "none" || word == "unlimited" ? 0 : parseSize(text);
  if (bytes > 0 && bytes < (1 << 20))
    refuse(text, "is less than 1 MiB, in which nothing runs. Give a unit, as in 512M or 2G");
  return bytes;
}

int64_t parseInteger(std::string_view text, int64_t least, int64_t most) {
  const std::string plain = normalised(text);
  const bool plus = plain.starts_with('+') && !plain.starts_with("+-");
  const std::optional<int64_t> number = toInteger(std::string_view(plain).substr(plus ? 1 : 0));
  if (!number || *number < least || *number > most) {
    refuse(text, formatted("is not a whole number from {} to {}", least, most));
  }
  return *number;
}

int64_t parseJobs(std::string_view text) {
  const std::string plain = normalised(text);
  if (!plain.ends_with('%')) {
    const int64_t jobs = parseInteger(text, 0, kMaxRunningTasks);
    return jobs == 0 ? kMaxRunningTasks : jobs;
  }
  const std::string_view number = trimmed(std::string_view(plain).substr(0, plain.size() - 1));
  double percent = 0;
  const char* end = number.data() + number.size();
  if (std::from_chars(number.data(), end, percent, std::chars_format::fixed).ptr != end ||
      !std::isfinite(percent) || percent <= 0)
    refuse(text, "is no share of the CPUs, such as 50% or 200%");
  const double jobs = std::ceil(static_cast<double>(usableCpus()) * percent / 100);
  return static_cast<int64_t>(std::clamp<double>(jobs, 1, kMaxRunningTasks));
}

int64_t parsePastTime(std::string_view text, int64_t now) {
  std::string plain = normalised(text);
  refuseAmbiguousPast(text);
  if (plain.ends_with(" ago")) plain = trimmed(plain.substr(0, plain.size() - 4));
  if (millisIn(plain)) return now - parseDuration(plain).count();
  if (const std::optional<int64_t> time = momentIn(text, now, Toward::Past)) return *time;
  refuse(text,
         "is not a duration or an unambiguous date. Write it like 2h, yesterday, 2026-03-14 or "
         "'2026-03-14 09:30', with the year first");
}

int64_t parseSince(std::string_view text) {
  const int64_t time = parsePastTime(text);
  if (const auto complaint = futureComplaint(text, time))
    warn(formatted("'{}' {}", visible(text), *complaint));
  return time;
}

int64_t parseCutOff(std::string_view text) {
  const int64_t time = parsePastTime(text);
  if (const auto complaint = futureComplaint(text, time)) refuse(text, *complaint);
  const std::string plain = normalised(text);
  if (plain.find(':') != std::string::npos &&
      plain.find_first_not_of("0123456789:") == std::string::npos) {
    refuse(text, "could be a duration or a time. Write it like 1h30m or 'today 1:30'");
  }
  if (std::string_view rest = plain; takeNumber(rest) > 0 && rest.empty()) {
    warn(formatted("{0} is read as {0} seconds. For days, write {0}d", plain));
  }
  return time;
}

int64_t parseComingTime(std::string_view text, int64_t now) {
  // A time to the minute, or one that a script has just computed, may be a little behind.
  constexpr int64_t kLeeway = 60'000;
  const std::string plain = normalised(text);
  if (plain == "now") return now;
  const std::optional<int64_t> time = momentIn(text, now, Toward::Future);
  if (!time) {
    refuse(text,
           "is not a time. Write it like 23:30, 'tomorrow 9:00', 'fri 6pm' or '2026-03-14 09:30'. "
           "For a duration, use --delay");
  }
  if (*time < now - kLeeway) refuse(text, "has passed");
  if (*time - now > std::llround(36500 * kDay))
    refuse(text, "is too far off: the limit is 100 years");
  return *time;
}

double parseProgress(std::string_view text) {
  const std::string plain = normalised(text);
  std::string_view rest = plain;
  std::optional<double> done = takeNumber(rest);
  // As programs print a small fraction.
  if (const auto power = rest.starts_with("e-") ? toInteger(rest.substr(1)) : std::nullopt) {
    if (done) done = *done * std::pow(10, *power);
    rest = {};
  }
  std::optional<double> whole;
  if (rest.empty() || rest == "%") {
    whole = rest.empty() ? 1 : 100;
  } else if (rest.starts_with('/') || rest.starts_with("of")) {
    rest = trimmed(rest.substr(rest.starts_with('/') ? 1 : 2));
    whole = takeNumber(rest);
    if (!rest.empty()) whole.reset();
  }
  if (!done || !whole || *whole <= 0 || *done > *whole) {
    refuse(text, "is not progress between none and all. Write it like 3/10, 42% or 0.42");
  }
  return *done / *whole;
}

std::vector<Status> parseStatuses(std::string_view text) {
  std::vector<Status> statuses;
  const std::string plain = normalised(text) + ',';
  for (const std::string_view word : split(plain, ',')) {
    const std::optional<Status> status = statusNamed(trimmed(word));
    if (!status) refuseStatus(trimmed(word));
    statuses.push_back(*status);
  }
  return statuses;
}

int parseSignal(std::string_view text) {
  const std::optional<int> number = signalNumber(text);
  if (!number) refuse(text, "is not a signal. Write it like TERM, SIGHUP or 9");
  return *number;
}

std::vector<std::string> parseSlots(std::string_view text) {
  std::vector<std::string> slots;
  for (const std::string_view part : split(trimmed(text), ',')) {
    std::string slot(trimmed(part));
    if (slot.empty() || std::ranges::count(slots, slot) > 0) {
      throw UsageError(formatted("'{}' has a slot that is empty or named twice", visible(text)));
    }
    slots.push_back(std::move(slot));
  }
  if (slots.empty()) throw UsageError("the list is empty. Name slots as in 0,1,2,3");
  // In a longer list such a name is meant, as in the CPU sets 0-3,4-7.
  if (const std::string& only = slots[0];
      slots.size() == 1 && only.find_first_not_of("0123456789-; ") == std::string::npos &&
      only.find_first_of("-; ") != std::string::npos) {
    throw UsageError(formatted("'{}' would be one slot. List each, as in 0,1,2,3", only));
  }
  return slots;
}

std::string parseVariableName(std::string_view text) {
  const std::string_view name = trimmed(text);
  const auto allowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_';
  };
  if (name.empty() || (name[0] >= '0' && name[0] <= '9') || !std::ranges::all_of(name, allowed)) {
    throw UsageError(
        formatted("'{}' is not a variable's name, such as CUDA_VISIBLE_DEVICES", visible(text)));
  }
  return std::string(name);
}

std::string parseName(std::string_view text) {
  constexpr size_t kLongest = 1024;
  const std::string_view name = trimmed(text);
  if (name.empty()) throw UsageError("the name is empty");
  if (name.size() > kLongest) refuse(name, "is too long: the limit is 1 KiB");
  return std::string(name);
}

}  // namespace bg
