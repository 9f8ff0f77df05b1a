#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/model/recipe.hpp"
#include "store/sqlite/database.hpp"
#include "store/tables/queues.hpp"

namespace bg {

/// How many of its queue's slots each item takes, or nothing if the items have slots of their own.
/// A batch that has waited through an upgrade may hold a slot for one item, with no word of that in
/// its row.
std::optional<int64_t> slotsOfEachItem(Database& database, const Task& batch, const Recipe& recipe);

/// Gives slots to the items that start in one transaction of a batch's runner.
///
/// In a queue that lends its slots to items, the batch's row is the lease on those that its running
/// items have, and each further item takes its turn in the queue. The batch keeps the slots of one
/// item throughout, so it never stands still with nothing to wake it.
class ItemSlots {
 public:
  /// `inUse` has the slots of each item that still runs.
  ItemSlots(Transaction& transaction, const Task& batch, const Recipe& recipe,
            const std::vector<std::string>& inUse);

  /// How many items may run at once in the memory of the batch's queue.
  [[nodiscard]] int64_t itemsWithinMemory() const;

  /// For an item that is to run in this lane. Nothing if it must wait.
  std::optional<Lease> take(int64_t lane);

  /// Frees what no item has taken, and returns the tasks that can now move.
  TaskIds settle();

 private:
  void hold(std::string_view slots);

  Transaction& transaction_;
  const Task& batch_;
  const Recipe& recipe_;
  std::optional<Queue> memoryQueue_;  ///< The batch's queue, if that counts memory.
  std::vector<std::string> held_;
  std::vector<std::string> kept_;  ///< Those of one item, if none runs.
  bool waits_ = false;
};

}  // namespace bg
