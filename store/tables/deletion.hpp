#pragma once

#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

namespace bg {

/// Forgets those of the tasks that have finished, and their results, in one synced transaction.
/// Their items follow, a page at a time.
void deleteFinishedTasks(Database& database, const TaskIds& ids);

/// Returns the database's unused pages, and its log, to the file system.
void shrinkDatabase(Database& database);

}  // namespace bg
