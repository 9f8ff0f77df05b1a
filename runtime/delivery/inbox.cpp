#include "runtime/delivery/inbox.hpp"

#include "runtime/output/warning_log.hpp"
#include "runtime/recovery/lost_tasks.hpp"
#include "store/base/text.hpp"
#include "store/tables/alerts.hpp"
#include "store/tables/notifications.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {

void acknowledge(Database& database, const std::vector<std::string>& keys,
                 const std::map<std::string, int64_t>& counts) {
  // Unsynced: a power cut may repeat a notification, which is allowed.
  Transaction transaction(database, Transaction::Durability::Unsynced);
  for (const std::string& key : keys) {
    const std::optional<AlertKey> alert = AlertKey::parse(key);
    const auto shown = counts.contains(key) ? std::optional(counts.at(key)) : std::nullopt;
    alert ? markAlertNotified(transaction, *alert, shown) : markNotified(transaction, key);
  }
  transaction.commit();
}

void recordFailedDelivery(Database& database, const std::vector<std::string>& keys,
                          const std::string& cause) {
  for (const std::string& key : keys) logWarning(database.home(), key, cause);
  Transaction transaction(database, Transaction::Durability::Unsynced);
  for (const std::string& key : keys) setDeliveryError(transaction, key, validUtf8(cause));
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

std::optional<Notice> Inbox::findAlert() {
  for (const auto& [key, wait, offered] : pendingAlerts(database_, owner_)) {
    if (wait > 0ms || offeredAlerts_.contains(key.text())) continue;
    if (place_ && !isFrom(database_, key.task, *place_)) continue;
    if (mode_ != Mode::Peek && !claims_.take(key.text())) continue;
    // Also for a peek, which may be followed by an acknowledgement.
    std::optional<Alert> alert = offerAlert(database_, key);
    std::optional<Task> task = alert ? findTask(database_, key.task) : std::nullopt;
    if (task) return Notice{std::move(*task), std::move(alert)};
    claims_.release(key.text());
  }
  return std::nullopt;
}

std::optional<Notice> Inbox::next() {
  if (std::optional<Notice> notice = findAlert()) {
    offeredAlerts_[notice->key()] = notice->alert.value().events.count;
    return notice;
  }
  const int64_t before = position_;
  const int64_t passedOverBefore = std::exchange(firstPassedOver_, INT64_MAX);
  std::optional<Task> task = find(position_, false);
  const bool unbroken = firstPassedOver_ == INT64_MAX;
  firstPassedOver_ = std::min(firstPassedOver_, passedOverBefore);
  if (!task) return std::nullopt;
  lastOffered_ = {task->id, position_};
  if (mode_ == Mode::Hold) {
    claims_.holdRun(owner_, unbroken ? before + 1 : position_, position_);
    claims_.release(task->id);
  }
  return Notice{std::move(*task)};
}

void Inbox::rewind() {
  // End orders are given again once the newest tasks are deleted, but not below one that is left.
  const std::optional<Task> last =
      lastOffered_ ? findTask(database_, lastOffered_->id) : std::nullopt;
  const bool stands = last && lastOffered_ && last->endOrder == lastOffered_->endOrder;
  position_ = stands ? std::min(last->endOrder, firstPassedOver_ - 1) : 0;
  firstPassedOver_ = INT64_MAX;
}

bool Inbox::claimWaking() {
  int64_t position = position_;
  return findAlert() || find(position, true);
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

void Inbox::acknowledge(const std::vector<std::string>& keys) {
  bg::acknowledge(database_, keys, offeredAlerts_);
  for (const std::string& key : keys) {
    claims_.release(key);
    offeredAlerts_.erase(key);
  }
}

}  // namespace bg
