#include "runtime/batch/workplaces.hpp"

#include <algorithm>
#include <utility>

#include "store/tables/item_reports.hpp"
#include "store/tables/items.hpp"

namespace bg {

Workplace& Workplaces::numbered(int64_t number) {
  if (std::ssize(places_) < number) places_.emplace_back();
  return places_.at(static_cast<size_t>(number - 1));
}

int64_t Workplaces::busy() const {
  return std::ranges::count_if(places_,
                               [](const Workplace& place) { return place.item.has_value(); });
}

std::vector<std::string> Workplaces::slotsInUse() const {
  std::vector<std::string> slots;
  for (const Workplace& place : places_) {
    if (place.item) slots.push_back(place.lease.slot.value_or(""));
  }
  return slots;
}

int64_t Workplaces::record(Transaction& transaction, const std::string& batch) {
  int64_t started = 0;
  for (Workplace& place : places_) {
    if (!place.item) continue;
    Item& item = *place.item;
    if (place.retried) setItemReport(transaction, batch, {item.number, item.attempt}, {});
    if (!place.stepStart) continue;
    item.status = Status::Running;
    item.startTime = place.stepStart;
    updateItem(transaction, batch, item);
    ++started;
  }
  return started;
}

void Workplaces::recorded() {
  for (Workplace& place : places_) {
    place.retried = false;
    if (std::exchange(place.stepStart, std::nullopt))
      place.lane.value().link().send(LanePacket::Recorded, {});
  }
}

}  // namespace bg
