#pragma once

#include <optional>
#include <string>

#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"
#include "store/tables/task_queries.hpp"

// Remarks on standard error about names that select nothing, and may have been mistyped. None of
// them changes an exit code.

namespace bg {

/// ". Did you mean QUEUE?", or nothing.
std::string nearQueueHint(Database& database, const std::string& queue);

/// If no queue has that name, and no task was ever in one that had.
void warnIfUnknown(Database& database, const std::optional<std::string>& queue);

/// If no task has that owner.
void warnIfOwnerUnknown(Database& database, const std::optional<std::string>& owner);

/// If the task is the first of its queue, and another queue has nearly that name.
void warnIfQueueIsNew(Database& database, const Task& task);

/// If the filter's queue or place holds running tasks that are neither its owner's nor `taken`, and
/// that the command therefore is not `doing` something to.
void warnOfOthers(Database& database, std::string_view doing, const TaskFilter& filter,
                  const TaskIds& taken);

}  // namespace bg
