#pragma once

#include <string>

#include "cmd/cli/console.hpp"
#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

// Pieces of text about a task that several views share. All are safe to show on a terminal.

namespace bg {

/// The number of terminal columns that visible text takes.
size_t widthOf(std::string_view text);

/// Cut to `width` columns, with an ellipsis if that drops something.
std::string clipped(std::string_view text, size_t width);

/// Clipped, and filled with spaces to exactly `width` columns.
std::string padded(std::string_view text, size_t width);

/// The status, with the phase unless that is active: "running", "running (waiting)", "failed".
std::string stateText(const Task& task);
Colour colourOf(const Task& task);

/// "[####------] 42% linking"; empty if the task has reported neither.
std::string progressText(const Task& task);

/// What matters most now: the error, the cause of a wait, or the progress.
std::string detailText(Database& database, const Task& task);

/// Empty if it has none.
std::string portText(const Task& task);

/// "3.1s"; "-" before the start.
std::string runTimeText(const Task& task);

/// Local time in a strftime format.
std::string timeText(int64_t unixMillis, const char* format = "%Y-%m-%d %H:%M:%S");

/// The id and the summary of a finished task.
std::string outcomeLine(const Task& task);

/// "ready" or "not ready", for a running task that tells; else empty.
std::string readinessText(Database& database, const Task& task);

/// The likely cause and the remedy, if the task has printed nothing and may be buffering its
/// output; else empty. Unless the caller `awaitsLine`, only if its readiness waits for one.
std::string bufferingHint(Database& database, const Task& task, bool awaitsLine = false);

}  // namespace bg
