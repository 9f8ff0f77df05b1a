#pragma once

#include <bitset>
#include <cstdint>
#include <string_view>

namespace bg {

/// The minutes of the local clock that five cron fields name, by the rules of Debian's cron.
class Calendar {
 public:
  /// Takes five fields, a word such as "daily", or days and times as in "mon-fri 9:00". Throws a
  /// UsageError for anything else, and for a date that never comes.
  explicit Calendar(std::string_view text);

  /// Its first time after that one. A time that the clock skips comes as the clock jumps, and one
  /// that it repeats comes the first time. Only a calendar of every hour follows the clock as it
  /// is.
  [[nodiscard]] int64_t after(int64_t unixSeconds) const;

 private:
  using Values = std::bitset<64>;

  // Each takes the local clock's reading, as seconds since it showed 1970.
  [[nodiscard]] bool hasDay(int64_t local) const;
  [[nodiscard]] bool hasMinute(int64_t local) const;

  [[nodiscard]] bool comesAt(int64_t unixSeconds) const;

  Values minutes_;
  Values hours_;
  Values days_;
  Values months_;
  Values weekdays_;
  bool eitherDay_ = false;
};

}  // namespace bg
