#pragma once

#include <string>

#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

// What the tools tell a model about a task. `room` is the most bytes to spend on its output.

namespace bg::mcp {

inline constexpr size_t kRoomForOutput = 4096;

/// With less room than this, no output is quoted.
inline constexpr size_t kLeastRoomForOutput = 450;

std::string statusLine(Database& database, const Task& task);

/// A finished task's outcome, and the end of its output.
std::string outcomeWithOutput(Database& database, const Task& task, size_t room = kRoomForOutput);

/// Lines that show whether a running task is at work: its run time, the time since its last output,
/// and the end of that. Each starts with a newline. See bufferingHint for `awaitsLine`.
std::string signsOfLife(Database& database, const Task& task, bool awaitsLine = false,
                        size_t room = kRoomForOutput);

}  // namespace bg::mcp
