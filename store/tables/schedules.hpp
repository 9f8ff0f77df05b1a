#pragma once

#include <optional>
#include <string>

#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

// A schedule is the tasks with `every` that have one name, and were launched from one place.

namespace bg {

/// The run of that schedule which waits or is active, other than `run` itself.
std::optional<std::string> otherRunningRun(Database& database, const Task& run);

/// The last run that ended before this one was recorded.
std::optional<Task> runBefore(Database& database, const Task& run);

/// For a run that begins at `start`.
void countMissedRuns(Transaction& transaction, std::string_view id, int64_t start);

/// An ended run leaves no notification, and nothing for a wait to collect.
void silenceRun(Transaction& transaction, std::string_view id);

/// As lastFinishedIds(), of the tasks that are no runs of a schedule.
TaskIds lastFinishedSingleIds(Database& database, const std::optional<std::string>& owner,
                              const std::optional<std::string>& place, int count);

}  // namespace bg
