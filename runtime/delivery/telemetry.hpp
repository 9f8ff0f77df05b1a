#pragma once

#include <optional>
#include <string>

#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"
#include "store/tables/item_reports.hpp"

namespace bg {

inline constexpr size_t kMaxTelemetryBytes = size_t{64} * 1024;

/// The part of the telemetry that text views show.
struct ProgressReport {
  std::optional<double> fraction;
  std::optional<std::string> message;
};

ProgressReport progressOf(const Task& task);

/// The item that this process is part of, should the task `id` be a batch.
std::optional<ItemAttempt> enclosingItem(const std::string& id);

/// Merges a JSON object, and then `progress`, into a running task's telemetry, or into that of the
/// enclosingItem(), by the rules of RFC 7386. Bad input throws UsageError, and changes nothing.
///
/// It waits its turn among bg's writers. But the work matters more than its report, so on a full
/// disk, or after a second of a stalled store, it drops the report and returns the cause. An
/// item's `json` is its row of a sweep's table, and so is stored or throws. This process must have
/// no connection open.
[[nodiscard]] std::optional<std::string> reportTelemetry(const Home& home, const std::string& id,
                                                         const std::optional<std::string>& json,
                                                         const ProgressReport& progress);

/// Records an alert in a running task's own words.
void reportAlert(Database& database, const std::string& id, const std::string& text);

}  // namespace bg
