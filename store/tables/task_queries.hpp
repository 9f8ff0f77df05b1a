#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "store/model/recipe.hpp"
#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

// Reading rows of `tasks` as they are stored. A lost task still reads as running here.

namespace bg {

std::optional<Task> findTask(Database& database, std::string_view id);
std::optional<Task> findRunningTaskWithKey(Database& database, std::string_view key);
std::optional<Recipe> findRecipe(Database& database, std::string_view id);
bool taskExists(Database& database, std::string_view id);

/// Whether the task belongs to a TaskFilter::place.
bool isFrom(Database& database, std::string_view id, std::string_view place);

/// Up to `limit` ids that start with `prefix`, in order.
TaskIds idsWithPrefix(Database& database, std::string_view prefix, int limit);

/// What tasks must have in common; an empty member matches all.
struct TaskFilter {
  std::vector<Status> statuses;
  std::optional<std::string> owner;
  std::optional<std::string> queue;
  std::optional<int64_t> since;      ///< Still running at this time, or later.
  std::optional<std::string> place;  ///< As Origin::place() gives it.
};

/// The ids of running tasks, oldest first.
TaskIds runningTaskIds(Database& database, const std::optional<std::string>& owner = {},
                       const std::optional<std::string>& queue = {},
                       const std::optional<std::string>& place = {});

/// The ids of the `count` tasks that ended last, the latest first.
TaskIds lastFinishedIds(Database& database, const std::optional<std::string>& owner,
                        const std::optional<std::string>& place, int count);

/// The ids of the owner's tasks that no wait of the owner has collected, oldest first.
TaskIds uncollectedIds(Database& database, std::string_view owner,
                       const std::optional<std::string>& queue,
                       const std::optional<std::string>& place = {});

/// Visits the matching tasks, newest first, until `visit` returns false. Memory is bounded, and no
/// read is open during a visit, so a slow visitor holds up no checkpoint.
void forEachTask(Database& database, const TaskFilter& filter,
                 const std::function<bool(Task&)>& visit);

}  // namespace bg
