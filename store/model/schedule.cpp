#include "store/model/schedule.hpp"

#include <algorithm>
#include <array>

#include "store/base/format.hpp"
#include "store/base/strings.hpp"
#include "store/model/time_zone.hpp"

namespace bg {
namespace {

constexpr auto kIntervalUnits = std::to_array<std::pair<std::string_view, Millis>>(
    {{"d", 24h}, {"h", 1h}, {"m", 1min}, {"s", 1s}, {"ms", 1ms}});

/// Zero if it is none.
Millis storedInterval(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789";
  constexpr size_t kMostDigits = 5;
  Millis total = 0ms;
  for (const auto& [name, length] : kIntervalUnits) {
    const size_t digits = text.find_first_not_of(kDigits);
    if (digits == 0 || digits > kMostDigits) break;
    const size_t end = std::min(text.find_first_of(kDigits, digits), text.size());
    if (text.substr(digits, end - digits) != name) continue;
    total += toInteger(text.substr(0, digits)).value_or(0) * length;
    text.remove_prefix(end);
  }
  return text.empty() ? total : 0ms;
}

}  // namespace

Schedule::Schedule(const Recipe& recipe)
    : interval_(storedInterval(recipe.every.value_or(""))), zone_(recipe.timeZone) {
  if (interval_ == 0ms) calendar_.emplace(recipe.every.value_or(""));
}

std::string Schedule::intervalText(Millis interval) {
  std::string text;
  for (const auto& [name, length] : kIntervalUnits) {
    if (interval >= length) text += formatted("{}{}", interval / length, name);
    interval %= length;
  }
  return text;
}

int64_t Schedule::first(int64_t start) const {
  return calendar_ ? after(start - 1, start - 1).next : start;
}

Schedule::Step Schedule::after(int64_t due, int64_t start) const {
  if (!calendar_) {
    const int64_t missed = std::max<int64_t>(start - due, 0) / interval_.count();
    return {due + (missed + 1) * interval_.count(), missed};
  }
  const ZoneScope zone(zone_);
  Step step{calendar_->after(due / 1000) * 1000};
  for (; step.next <= start; ++step.missed) step.next = calendar_->after(step.next / 1000) * 1000;
  return step;
}

}  // namespace bg
