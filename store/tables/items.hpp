#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "store/model/item.hpp"
#include "store/sqlite/database.hpp"

// The items of batches. There may be millions, so they are read and written a page at a time, and
// other writers get the lock in between.

namespace bg {

/// Gives the next page of a new batch's items; an empty one at the end.
using ItemSource = std::function<std::vector<Item>(Database& database)>;

/// Stores the items of a batch whose row does not exist yet, and returns their number. They are on
/// disk once that row is.
int64_t insertItems(Database& database, std::string_view id, const ItemSource& source);

/// Which items to read: those with one of `statuses`, as `items.status` spells them, or all.
struct ItemFilter {
  std::vector<std::string> statuses;
  int64_t after = 0;  ///< Only those with a higher number.
};

/// A page of a batch's items, in order: at most `most`, and about a megabyte.
std::vector<Item> readItems(Database& database, std::string_view id, const ItemFilter& filter,
                            int64_t most = 4096);

/// As readItems, but throws Error if the batch has been deleted, since the page may then lack some.
std::vector<Item> readIntactItems(Database& database, std::string_view id, const ItemFilter& filter,
                                  int64_t most = 4096);

/// One batch, or several that each took some items of the one before.
struct BatchLine {
  TaskIds ids;           ///< Oldest first.
  bool running = false;  ///< The newest is, so that the items which wait there are still to run.
  bool joined = false;

  static BatchLine of(const Task& batch) { return {{batch.id}, batch.running()}; }
};

/// Visits each item once, in order, from the newest batch that ran it, until `visit` returns false.
/// No read is open during a visit. Throws Error if a batch is deleted meanwhile.
void forEachItem(Database& database, const BatchLine& line, ItemFilter filter,
                 const std::function<bool(const Item&)>& visit);

/// Writes what an item's start or end has changed. What that attempt has reported stays.
void updateItem(Transaction& transaction, std::string_view id, const Item& item);

/// How many items the batch may run at a time: 0 once it is stopping, nothing once it has ended.
std::optional<int64_t> batchJobs(Database& database, std::string_view id);

void recordBatchProgress(Transaction& transaction, std::string_view id, const ItemCounts& counts,
                         int64_t bytesUnsaved);

/// Lets the items that an interruption has cut short wait again. Does nothing to another task.
void requeueItemsInFlight(Transaction& transaction, std::string_view id);

/// Part of finishTask: ends the items that still run, and completes `batch` from what the items
/// say.
void settleItems(Transaction& transaction, Task& batch);

/// The batches that have items but no row: a launch under way, or the litter of a crash.
TaskIds unrecordedBatches(Database& database);

}  // namespace bg
