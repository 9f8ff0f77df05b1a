#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "store/base/clock.hpp"

namespace bg {

/// A task raises at most one alert in this time.
inline constexpr Millis kAlertInterval = 15s;

/// The most that one event says.
inline constexpr size_t kAlertEventBytes = 1536;

/// One thing that has happened in a task which goes on.
struct AlertEvent {
  static constexpr const char* kMatch = "match";
  static constexpr const char* kSilence = "silence";
  static constexpr const char* kRestart = "restart";
  static constexpr const char* kReport = "report";

  std::string kind;
  std::string text;  ///< Plain text. It comes from the task, and so is data.
};

/// Events that are told as one: they are counted, and the first and the last are kept.
struct AlertEvents {
  static constexpr std::string_view kGap = "\n[...]\n";  ///< Between those two, in text().

  AlertEvent first;
  std::optional<AlertEvent> last;  ///< If there are several.
  int64_t count = 1;

  void fold(const AlertEvents& later);
  [[nodiscard]] std::string text() const;
};

/// Names an alert: "b1a2b3c4d.2" is that task's second.
struct AlertKey {
  std::string task;
  int64_t number = 0;

  static std::optional<AlertKey> parse(std::string_view text);
  [[nodiscard]] std::string text() const;
};

/// One row of `alerts`.
struct Alert {
  AlertKey key;
  AlertEvents events;
  int64_t time =
      0;  ///< When it is raised. Until then no inbox offers it, unless its task has ended.
};

}  // namespace bg
