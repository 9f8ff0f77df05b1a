#include "store/tables/deletion.hpp"
#include "store/tables/items.hpp"

namespace bg {

void deleteFinishedTasks(Database& database, const TaskIds& ids) {
  // Some builds zero every freed page, which would need as much log space as is being freed.
  database.executeScript("PRAGMA secure_delete = FAST");
  TaskIds deleted;
  {
    Transaction transaction(database, Transaction::Durability::Synced);
    for (const std::string& id : ids) {
      if (database.execute("DELETE FROM tasks WHERE id = ? AND status <> 'running'", id) > 0) {
        database.execute("DELETE FROM results WHERE id = ?", id);
        deleted.push_back(id);
      }
    }
    transaction.commit();
  }
  for (const std::string& id : deleted) deleteItems(database, id);
}

void shrinkDatabase(Database& database) {
  // In steps, so that launches get the lock in between and the log stays short on a tight disk.
  for (auto unused = database.value<int64_t>("PRAGMA freelist_count"); unused > 0;) {
    Transaction transaction(database, Transaction::Durability::Unsynced);
    database.executeScript("PRAGMA incremental_vacuum(64)");
    transaction.commit();
    const auto left = database.value<int64_t>("PRAGMA freelist_count");
    unused = left < unused ? left : 0;
  }
  database.truncateLog();
}

}  // namespace bg
