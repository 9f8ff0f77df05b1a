#include "cmd/agents/hook/wake_check.hpp"

#include "store/tables/alerts.hpp"
#include "store/tables/notifications.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {

bool runningTaskCouldRing(Database& database, const std::string& owner) {
  // Whatever its options, any task can raise an alert with bg-report.
  return !runningTaskIds(database, owner).empty();
}

Keys wakingKeys(Database& database, const std::string& owner) {
  Keys keys;
  for (const PendingAlert& alert : pendingAlerts(database, owner)) keys.push_back(alert.key.text());
  for (int64_t order = 0; const auto pending = nextPending(database, owner, order, true);) {
    order = pending->endOrder;
    keys.push_back(pending->id);
  }
  return keys;
}

WakeNeed checkForWake(Database& database, const std::string& owner, const Ledger& ledger,
                      Claims& claims, const Keys& passedOver) {
  const Keys dealtWith = ledger.dealtWith();
  const auto needsNone = [&](const std::string& key) {
    return std::ranges::count(dealtWith, key) > 0 || std::ranges::count(passedOver, key) > 0;
  };
  // The holder of a claim, such as a wait that the user then interrupts, may yet let it go.
  WakeNeed need;
  for (const PendingAlert& alert : pendingAlerts(database, owner)) {
    const std::string key = alert.key.text();
    if (needsNone(key)) continue;
    if (alert.wait > 0ms || !claims.take(key)) {
      need.mayCome = true;
      continue;
    }
    const std::optional<Alert> pending = pendingAlertOf(database, alert.key.task);
    claims.release(key);
    if (pending && pending->key.number == alert.key.number) return {.key = key};
  }
  for (int64_t order = 0; const auto pending = nextPending(database, owner, order, true);) {
    order = pending->endOrder;
    if (needsNone(pending->id)) continue;
    if (!claims.take(pending->id) || claims.inOthersRun(owner, order)) {
      claims.release(pending->id);
      need.mayCome = true;
      continue;
    }
    const std::optional<Task> task = findTask(database, pending->id);
    claims.release(pending->id);
    if (task && task->pending) return {.key = pending->id};
  }
  return need;
}

}  // namespace bg
