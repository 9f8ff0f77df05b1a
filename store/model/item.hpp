#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "store/model/task.hpp"

namespace bg {

inline constexpr int64_t kMostItems = 10'000'000;

/// The kernel's 128 KiB for one variable, less "BG_ITEM=" and a NUL.
inline constexpr size_t kLongestItem = size_t{128} * 1024 - 9;

/// One row of `items`: a line of a batch's input, and what became of it.
struct Item {
  int64_t number = 0;  ///< Its place in the input, from 1. A resumed item keeps it.
  std::string value;
  std::string batch;             ///< The ID of the task that this row belongs to.
  std::optional<Status> status;  ///< Unset while it waits.
  std::optional<int> exitCode;
  std::optional<std::string> error;
  std::optional<int64_t> startTime;
  std::optional<int64_t> endTime;
  int attempt = 0;
  std::optional<std::string> slot;
  int64_t outputFrom = 0;           ///< Its pieces lie between these offsets of the batch's output.
  std::optional<int64_t> outputTo;  ///< Unset unless its end was seen.
  std::optional<std::string> paramsJson;     ///< An object of strings, by Recipe::parameters.
  std::optional<std::string> telemetryJson;  ///< What it has reported.
  std::optional<int64_t> maxRssKib;
  std::optional<std::string> gridValues;  ///< Only beside a line, since `value` then lacks them.

  /// What tells it from the other items, for a person.
  [[nodiscard]] std::string tag() const { return gridValues ? value + ' ' + *gridValues : value; }
  [[nodiscard]] std::string_view statusName() const { return status ? nameOf(*status) : "waiting"; }
  [[nodiscard]] bool ended() const { return status && status != Status::Running; }
};

/// How far a batch is. An item that was killed counts as failed.
struct ItemCounts {
  int64_t total = 0;
  int64_t completed = 0;
  int64_t failed = 0;
  int64_t running = 0;

  [[nodiscard]] int64_t waiting() const { return total - completed - failed - running; }

  /// As the column `tasks.items` holds them.
  [[nodiscard]] std::string json() const;
  static ItemCounts fromJson(std::string_view json);
};

}  // namespace bg
