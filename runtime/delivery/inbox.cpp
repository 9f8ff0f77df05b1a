#include "runtime/delivery/inbox.hpp"

#include "runtime/output/warning_log.hpp"
#include "runtime/recovery/lost_tasks.hpp"
#include "store/base/text.hpp"
#include "store/tables/notifications.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {

void acknowledge(Database& database, const TaskIds& ids) {
  // Unsynced: a power cut may repeat a notification, which is allowed.
  Transaction transaction(database, Transaction::Durability::Unsynced);
  for (const std::string& id : ids) markNotified(transaction, id);
  transaction.commit();
}

void recordFailedDelivery(Database& database, const TaskIds& ids, const std::string& cause) {
  for (const std::string& id : ids) logWarning(database.home(), id, cause);
  Transaction transaction(database, Transaction::Durability::Unsynced);
  for (const std::string& id : ids) setDeliveryError(transaction, id, validUtf8(cause));
  transaction.commit();
}

Inbox Inbox::settleAndOpen(Database& database, std::string owner, Mode mode,
                           std::optional<std::string> place) {
  recordLosses(database, runningTaskIds(database, owner));
  return {database, std::move(owner), mode, std::move(place)};
}

Inbox::Inbox(Database& database, std::string owner, Mode mode, std::optional<std::string> place)
    : database_(database),
      owner_(std::move(owner)),
      mode_(mode),
      place_(std::move(place)),
      claims_(database.home()) {}

std::optional<Task> Inbox::next() {
  const int64_t before = position_;
  const int64_t passedOverBefore = std::exchange(firstPassedOver_, INT64_MAX);
  std::optional<Task> task = find(position_, false);
  const bool unbroken = firstPassedOver_ == INT64_MAX;
  firstPassedOver_ = std::min(firstPassedOver_, passedOverBefore);
  if (!task) return task;
  lastOffered_ = {task->id, position_};
  if (mode_ == Mode::Hold) {
    claims_.holdRun(owner_, unbroken ? before + 1 : position_, position_);
    claims_.release(task->id);
  }
  return task;
}

void Inbox::rewind() {
  // End orders are given again once the newest tasks are deleted, but not below one that is left.
  const std::optional<Task> last =
      lastOffered_ ? findTask(database_, lastOffered_->id) : std::nullopt;
  const bool stands = last && lastOffered_ && last->endOrder == lastOffered_->endOrder;
  position_ = stands ? std::min(last->endOrder, firstPassedOver_ - 1) : 0;
  firstPassedOver_ = INT64_MAX;
}

bool Inbox::hasWaking() {
  int64_t position = position_;
  return find(position, true).has_value();
}

std::optional<Task> Inbox::find(int64_t& position, bool onlyWaking) {
  while (const auto pending = nextPending(database_, owner_, position, onlyWaking)) {
    position = pending->endOrder;
    if (place_ && !isFrom(database_, pending->id, *place_)) continue;
    if (mode_ != Mode::Peek &&
        (!claims_.take(pending->id) || claims_.inOthersRun(owner_, position))) {
      claims_.release(pending->id);
      firstPassedOver_ = std::min(firstPassedOver_, position);
      continue;
    }
    // Read after the claim: its last holder may have delivered it since we saw it pending.
    std::optional<Task> task = findTask(database_, pending->id);
    if (task && task->pending) return task;
    claims_.release(pending->id);
  }
  return std::nullopt;
}

void Inbox::acknowledge(const TaskIds& ids) {
  bg::acknowledge(database_, ids);
  for (const std::string& id : ids) claims_.release(id);
}

}  // namespace bg
