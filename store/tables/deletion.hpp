#pragma once

#include "store/base/error.hpp"
#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

namespace bg {

/// False if the disk was too full for `work`.
template <typename Work>
bool fitsOnDisk(const Work& work) {
  try {
    work();
    return true;
  } catch (const StoreError& error) {
    if (error.cause() != StoreError::Cause::Full) throw;
    return false;
  }
}

/// Forgets those of the tasks that have finished, and their results, in one synced transaction.
/// Returns their ids. Their items are left for discardItems.
TaskIds deleteFinishedTasks(Database& database, const TaskIds& ids);

/// Records that no output is left of these finished tasks.
void recordDroppedOutputs(Database& database, const TaskIds& ids);

/// Deletes the items of a batch that has no row, and their results, also on a full disk. Says
/// whether it had any.
bool discardItems(Database& database, std::string_view id);

/// Returns the database's unused pages, and its log, to the file system.
void shrinkDatabase(Database& database);

}  // namespace bg
