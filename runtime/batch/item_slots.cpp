#include "runtime/batch/item_slots.hpp"

#include <utility>

#include "store/base/strings.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

/// A batch's own slots go with its lanes, which count from 1.
std::string slotsOfLane(const Recipe& recipe, int64_t lane) {
  std::vector<std::string> names;
  for (int64_t index = (lane - 1) * recipe.weight; index < lane * recipe.weight; ++index) {
    names.push_back(recipe.slots.empty() ? std::to_string(index + 1)
                                         : recipe.slots.at(static_cast<size_t>(index)));
  }
  return joined(names, ",");
}

}  // namespace

std::optional<int64_t> slotsOfEachItem(Database& database, const Task& batch,
                                       const Recipe& recipe) {
  if (batch.slotsWanted) return recipe.weight;
  if (!batch.queue || !recipe.slots.empty() || batch.weight != recipe.weight) return std::nullopt;
  const bool lends = findQueue(database, *batch.queue).value_or(Queue{}).lendsSlotsToItems();
  return lends ? std::optional(recipe.weight) : std::nullopt;
}

ItemSlots::ItemSlots(Transaction& transaction, const Task& batch, const Recipe& recipe,
                     const std::vector<std::string>& inUse)
    : transaction_(transaction), batch_(batch), recipe_(recipe) {
  if (batch.queue) memoryQueue_ = findQueue(transaction.database(), *batch.queue);
  if (memoryQueue_ && memoryQueue_->memory == 0) memoryQueue_.reset();
  if (!batch.slotsWanted) return;
  for (const std::string& slots : inUse) hold(slots);
  if (!inUse.empty()) return;
  hold(findTask(transaction.database(), batch.id).value().slot.value_or(""));
  held_.resize(static_cast<size_t>(recipe.weight));
  kept_ = std::exchange(held_, {});
}

void ItemSlots::hold(std::string_view slots) {
  for (const std::string_view name : split(slots, ',')) held_.emplace_back(name);
}

int64_t ItemSlots::itemsWithinMemory() const {
  if (!memoryQueue_) return INT64_MAX;
  return bg::itemsWithinMemory(transaction_.database(), *memoryQueue_, batch_.id);
}

std::optional<Lease> ItemSlots::take(int64_t lane) {
  if (!batch_.slotsWanted) return Lease{slotsOfLane(recipe_, lane)};
  Database& database = transaction_.database();
  const std::string& queue = batch_.queue.value();
  if (held_.empty()) {
    held_ = kept_;
    return Lease{joined(held_, ","), slotVariableOf(database, queue)};
  }
  setBatchSlots(transaction_, batch_.id, held_, recipe_.weight);
  waits_ = nextToStart(database, queue) != batch_.id;
  if (waits_) return std::nullopt;
  Lease lease = freeSlots(database, queue, recipe_.weight);
  hold(lease.slot.value());
  return lease;
}

TaskIds ItemSlots::settle() {
  if (!batch_.slotsWanted && !memoryQueue_) return {};
  if (batch_.slotsWanted) {
    setBatchSlots(transaction_, batch_.id, held_.empty() ? kept_ : held_,
                  waits_ ? recipe_.weight : 0);
  }
  const std::optional<std::string> next =
      nextToStart(transaction_.database(), batch_.queue.value());
  return next ? TaskIds{*next} : TaskIds{};
}

}  // namespace bg
