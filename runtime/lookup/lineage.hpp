#pragma once

#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"
#include "store/tables/items.hpp"

// Following a task's line of reruns. A call throws Error if what it needs has been cleaned away.

namespace bg {

/// The newest task of the line that goes on from `id`, which may be that task itself.
Task newestOfLine(Database& database, const std::string& id);

/// Whether the task is a batch that has only some items of its list, as a resumed one has.
bool hasPartOfList(const Task& task);

/// The batch `id`, or the nearest before it in its line, that has the whole list.
std::string batchWithWholeList(Database& database, const std::string& id);

/// Whether the newest rerun of a task has completed. Not if that has been cleaned away.
bool completedOnRerun(Database& database, const Task& task);

/// The batches of a line that have run the same list as `batch`, before it and after it.
BatchLine joinedBatches(Database& database, const Task& batch);

/// The batch alone, or with `joined` its joinedBatches(). Throws Error if it is no batch.
BatchLine batchesOf(Database& database, const Task& task, bool joined);

/// From the newest of the batches that ran it. Throws Error if they have no such item.
Item requireItem(Database& database, const BatchLine& batches, int64_t number);

}  // namespace bg
