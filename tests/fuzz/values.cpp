// Builds on: runtime_process cmd/cli/values.cpp cmd/cli/time_of_day.cpp
#include "cmd/cli/values.hpp"

#include <array>
#include <cstdlib>
#include <ctime>

#include "cmd/cli/console.hpp"
#include "store/base/strings.hpp"
#include "tests/fuzz/target.hpp"

/// In place of the console's, which would print at every run.
void bg::warn(std::string_view message) {
  fuzz::require(fuzz::isHarmless(message), "a warning cannot act on a terminal");
}

namespace bg::fuzz {
namespace {

/// Parses `text`, and again in capitals between spaces.
template <typename Parse>
auto typedBothWays(const std::string& text, const Parse& parse) {
  std::string loud = ' ' + text + ' ';
  for (char& letter : loud) {
    if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
  }
  auto value = accepted([&] { return parse(text); });
  require(value == accepted([&] { return parse(loud); }), "case and outer spaces do not matter");
  return value;
}

void checkQuantity(const std::string& text) {
  if (const auto duration = typedBothWays(text, parseDuration)) {
    require(*duration >= 0ms && *duration <= 36500 * 24h, "a duration is within its limits");
    require(parseDuration(formatted("{}ms", duration->count())) == *duration,
            "a duration reads back from its milliseconds");
    require((*duration > 0ms) == (text.find_first_of("123456789") != std::string::npos),
            "only zero is read as no time");
  }
  if (const auto size = typedBothWays(text, parseSize)) {
    require(*size >= 0 && parseSize(std::to_string(*size)) == *size,
            "a size reads back from its bytes");
  }
  if (const auto done = typedBothWays(text, parseProgress)) {
    require(*done >= 0 && *done <= 1, "progress is between none and all");
  }
  const auto smallInteger = [](std::string_view digits) { return parseInteger(digits, -9, 999); };
  if (const auto number = typedBothWays(text, smallInteger)) {
    require(*number >= -9 && *number <= 999, "a number is within its limits");
  }
  if (const auto slots = accepted([&] { return parseSlots(text); }); slots && slots->size() > 1) {
    require(parseSlots(joined(*slots, " , ")) == *slots, "slots read back from their list");
  }
}

std::string isoTime(int64_t millis) {
  const time_t seconds = millis / 1000;
  std::tm parts{};
  std::array<char, 64> text{};
  std::strftime(text.data(), text.size(), "%FT%T", gmtime_r(&seconds, &parts));
  return formatted("{}.{:03}Z", text.data(), millis % 1000);
}

void checkTime(const std::string& text) {
  // Noon on the day before this zone's clocks go forward.
  constexpr int64_t kNow = 1'774'695'600'000;
  setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
  const auto coming = [](std::string_view words) { return parseComingTime(words, kNow); };
  if (const auto time = typedBothWays(text, coming)) {
    require(*time >= kNow - 60'000, "a coming time has not passed");
    require(coming(isoTime(*time)) == *time, "a time reads back from ISO 8601");
  }
  const auto past = accepted([&] { return parsePastTime(text, kNow); });
  const auto duration = accepted([&] { return parseDuration(text); });
  if (past && duration)
    require(*past == kNow - duration->count(), "a duration counts back from now");
  if (const auto cutOff = accepted([&] { return parseCutOff(text); })) {
    require(*cutOff <= unixMillis(), "a cut-off is not in the future");
  }
}

const Target kQuantities("quantities", checkQuantity,
                         {"1h30m", "1.5 s", "2 days, 250ms", "64k", "1.5 GiB", "3/10", "3 of 7",
                          "42%", "1e-05", "+12", "0,1, 2-3"});

const Target kTimes("times", checkTime,
                    {"tomorrow 2:30", "fri at 6pm", "2026-10-25T02:30:00.5+02:00", "29 feb noon",
                     "apr 1, 2027 9:30 am utc", "@1774699200", "2h ago", "yesterday midnight"});

}  // namespace
}  // namespace bg::fuzz
