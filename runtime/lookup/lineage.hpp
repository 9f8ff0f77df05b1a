#pragma once

#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"
#include "store/tables/items.hpp"

// Following a task's line of reruns. Each call throws Error if what it needs has been cleaned away.

namespace bg {

/// The newest task of the line that goes on from `id`, which may be that task itself.
Task newestOfLine(Database& database, const std::string& id);

/// The batches of a line that have run the same list as `batch`, before it and after it.
BatchLine joinedBatches(Database& database, const Task& batch);

}  // namespace bg
