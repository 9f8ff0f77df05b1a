#pragma once

#include <optional>
#include <string>

#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

namespace bg {

/// Notes that the new task `id` needs each of `after`, and returns how many of them have not
/// completed. Throws if one does not exist.
int addDependencies(Transaction& transaction, std::string_view id, const TaskIds& after);

/// The dependencies that are still running: all, or up to `limit`.
TaskIds openDependencies(Database& database, std::string_view id, int limit = -1);

/// Why the task can never start, if one of its dependencies ended without completing.
std::optional<std::string> dependencyFailure(Database& database, std::string_view id);

/// Passes the end of `id` on to the tasks that need it, and returns those for which that decides
/// something.
TaskIds settleDependencies(Transaction& transaction, std::string_view id, Status status);

}  // namespace bg
