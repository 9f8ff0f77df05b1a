#include "store/tables/deletion.hpp"

#include <algorithm>
#include "store/tables/successors.hpp"

namespace bg {
namespace {

/// Some builds zero every freed page, which would need as much log space as is being freed.
void spareTheLog(Database& database) {
  database.executeScript("PRAGMA secure_delete = FAST");
}

/// Repeats `step` until it says that nothing is left, with a smaller size whenever one does not
/// fit.
template <typename Step>
void inStepsThatFit(int size, const Step& step) {
  for (bool more = true; more;) {
    if (size == 1) {
      more = step(size);
    } else if (!fitsOnDisk([&] { more = step(size); })) {
      size = std::max(1, size / 4);
    }
  }
}

/// Pages that one transaction both frees and cuts off never reach the log. So this needs next to no
/// room if the items are the newest part of the database, but holds all of them in memory.
void discardItemsAtOnce(Database& database, std::string_view id) {
  Transaction transaction(database, Transaction::Durability::Unsynced);
  database.execute("DELETE FROM items WHERE task_id = ?", id);
  database.executeScript("PRAGMA incremental_vacuum");
  transaction.commit();
}

/// Their IDs lie between "ID/" and "ID0".
void discardItemResults(Database& database, std::string_view id) {
  constexpr std::string_view kOfBatch = "FROM results WHERE id > ?1 || '/' AND id < ?1 || '0'";
  inStepsThatFit(1024, [&](int count) {
    if (!database.value<bool>(formatted("SELECT 1 {}", kOfBatch), id)) return false;
    Transaction transaction(database, Transaction::Durability::Bulk);
    database.execute(formatted("DELETE FROM results WHERE id IN (SELECT id {} LIMIT ?2)", kOfBatch),
                     id, count);
    transaction.commit();
    return true;
  });
}

}  // namespace

TaskIds deleteFinishedTasks(Database& database, const TaskIds& ids) {
  TaskIds deleted;
  Transaction transaction(database, Transaction::Durability::Synced);
  spareTheLog(database);
  for (const std::string& id : ids) {
    if (!database.value<bool>("SELECT 1 FROM tasks WHERE id = ? AND status <> 'running'", id))
      continue;
    bridgeLineOver(transaction, id);
    database.execute("DELETE FROM tasks WHERE id = ?", id);
    database.execute("DELETE FROM results WHERE id = ?", id);
    database.execute("DELETE FROM alerts WHERE task_id = ?", id);
    deleted.push_back(id);
  }
  transaction.commit();
  return deleted;
}

void recordDroppedOutputs(Database& database, const TaskIds& ids) {
  constexpr size_t kPerTransaction = 512;
  for (size_t next = 0; next < ids.size();) {
    Transaction transaction(database, Transaction::Durability::Unsynced);
    for (const size_t end = std::min(ids.size(), next + kPerTransaction); next < end; ++next) {
      database.execute(
          "UPDATE tasks SET bytes_dropped = bytes_written + bytes_unsaved WHERE id = ?", ids[next]);
    }
    transaction.commit();
  }
}

bool discardItems(Database& database, std::string_view id) {
  if (!database.value<bool>("SELECT 1 FROM items WHERE task_id = ?", id)) return false;
  spareTheLog(database);
  // First, since it is by its items that the litter of a batch is found.
  discardItemResults(database, id);
  if (diskIsFull(database.home())) {
    database.executeScript("PRAGMA cache_spill = OFF");
    fitsOnDisk([&] { discardItemsAtOnce(database, id); });
  }
  inStepsThatFit(4096, [&](int count) {
    // Finding each page's end outside the lock also gives a waiting writer time to take it.
    const auto last = database.value<int64_t>(
        "SELECT max(n) FROM (SELECT n FROM items WHERE task_id = ? ORDER BY n LIMIT ?)", id, count);
    if (!last) return false;
    Transaction transaction(database, Transaction::Durability::Bulk);
    database.execute("DELETE FROM items WHERE task_id = ? AND n <= ?", id, last);
    transaction.commit();
    return true;
  });
  return true;
}

void shrinkDatabase(Database& database) {
  const auto unusedPages = [&] { return database.value<int64_t>("PRAGMA freelist_count"); };
  // In steps, so that launches get the lock in between and the log stays short on a tight disk.
  inStepsThatFit(64, [&](int pages) {
    const auto unused = unusedPages();
    if (unused == 0) return false;
    Transaction transaction(database, Transaction::Durability::Unsynced);
    database.executeScript(formatted("PRAGMA incremental_vacuum({})", pages));
    transaction.commit();
    return unusedPages() < unused;
  });
  database.truncateLog();
}

}  // namespace bg
