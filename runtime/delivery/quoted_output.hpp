#pragma once

#include <string>

#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

namespace bg {

/// The end of a task's output as plain text for a model, under a line that marks it as output.
/// Every line of it is indented, so none can pass for ours. Empty if there is none to be read.
/// Of a failure, its errorLines() come first, and do not count towards `mostLines`.
/// A batch's comes by item. Where some have failed, the first three of those share the limits.
std::string quotedOutput(Database& database, const Task& task, size_t mostLines, size_t mostBytes);

/// What follows a notification in an agent host: a failure's errors, a success's last lines,
/// and nothing for a task that was killed. Never send it on a route that carries the user's
/// authority.
std::string quotedOutcome(Database& database, const Task& task);

}  // namespace bg
