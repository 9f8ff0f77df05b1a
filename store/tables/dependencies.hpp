#pragma once

#include <optional>
#include <string>

#include "store/model/recipe.hpp"
#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

namespace bg {

/// Notes what the new task `id` needs by its recipe, and returns how many of those needs are not
/// met. Throws if one of the tasks does not exist.
int addDependencies(Transaction& transaction, std::string_view id, const Recipe& recipe);

/// Likewise for a waiting task whose recipe changes. A need that it had `before` is not judged
/// anew, so one that was met stays met. Throws if it would wait for itself.
int replaceDependencies(Transaction& transaction, std::string_view id, const Recipe& before,
                        const Recipe& recipe);

/// The dependencies that are still running: all, or up to `limit`.
TaskIds openDependencies(Database& database, std::string_view id, int limit = -1);

/// Those of them that are not dormant.
TaskIds dependenciesToWatch(Database& database, std::string_view id);

/// The tasks that are being stopped, and that waited for this one to be ready.
TaskIds stoppingDependents(Database& database, std::string_view id);

/// Why the task can never start, if one of its dependencies ended without completing.
std::optional<std::string> dependencyFailure(Database& database, std::string_view id);

/// Passes the end of `id` on to the tasks that need it, and returns those for which that decides
/// something.
TaskIds settleDependencies(Transaction& transaction, std::string_view id, Status status);

/// The task `id` is ready: meets the needs that asked for no more. Returns the tasks to wake.
TaskIds settleReadiness(Transaction& transaction, std::string_view id);

/// Throws unless the task has a way to tell that it is ready.
void checkTellsReadiness(Database& database, std::string_view id);

}  // namespace bg
