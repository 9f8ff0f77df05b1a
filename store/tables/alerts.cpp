#include "store/tables/alerts.hpp"
#include "store/base/format.hpp"

namespace bg {
namespace {

constexpr std::string_view kSelectAlert =
    "SELECT task_id, n, time, kind, text, count, last_kind, last_text FROM alerts";

std::optional<Alert> readAlert(Query row) {
  if (!row.next()) return std::nullopt;
  Alert alert;
  AlertEvents& events = alert.events;
  row.into(alert.key.task, alert.key.number, alert.time, events.first.kind, events.first.text,
           events.count);
  if (events.count == 1) return alert;
  AlertEvent& last = events.last.emplace();
  row.into(last.kind, last.text);
  // The column has both, for those who read it by SQL.
  const std::string tail = std::string(AlertEvents::kGap).append(last.text);
  if (events.first.text.ends_with(tail))
    events.first.text.resize(events.first.text.size() - tail.size());
  return alert;
}

}  // namespace

std::optional<Alert> pendingAlertOf(Database& database, std::string_view id) {
  return readAlert(
      database.query(formatted("{} WHERE task_id = ? AND notified = 0", kSelectAlert), id));
}

std::optional<Alert> newestAlertOf(Database& database, std::string_view id) {
  return readAlert(
      database.query(formatted("{} WHERE task_id = ? ORDER BY n DESC LIMIT 1", kSelectAlert), id));
}

Millis timeUntilRaised(int64_t alertTime) {
  const Millis wait(alertTime - unixMillis());
  // Further off than that, the clock has been set back.
  return wait < 0ms || wait > kAlertInterval ? 0ms : wait;
}

void recordAlert(Transaction& transaction, std::string_view id, const AlertEvents& events) {
  Database& database = transaction.database();
  std::optional<Alert> alert = pendingAlertOf(database, id);
  if (alert) {
    alert->events.fold(events);
  } else {
    const std::optional<Alert> before = newestAlertOf(database, id);
    const int64_t earliest = before ? before->time + kAlertInterval.count() : 0;
    alert = {{std::string(id), before ? before->key.number + 1 : 1},
             events,
             timeUntilRaised(earliest) > 0ms ? earliest : unixMillis()};
    if (database.execute("UPDATE tasks SET alerts = ? WHERE id = ?", alert->key.number, id) == 0)
      return;
  }
  const AlertEvents& all = alert->events;
  const AlertEvent last = all.last.value_or(AlertEvent{});
  database.execute(
      "INSERT INTO alerts (task_id, n, kind, text, count, time, last_kind, last_text)"
      " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)"
      " ON CONFLICT (task_id, n) DO UPDATE SET text = ?4, count = ?5, last_kind = ?7, last_text = "
      "?8",
      id, alert->key.number, all.first.kind, all.text(), all.count, alert->time, last.kind,
      last.text);
}

std::vector<PendingAlert> pendingAlerts(Database& database, std::string_view owner) {
  std::vector<PendingAlert> alerts;
  for (Query row = database.query(
           "SELECT task_id, n, offered NOTNULL, time, status = 'running'"
           " FROM alerts INDEXED BY pending_alerts"
           " CROSS JOIN tasks ON id = task_id WHERE alerts.notified = 0 AND owner = ? ORDER BY "
           "time",
           owner);
       row.next();) {
    PendingAlert& alert = alerts.emplace_back();
    row.into(alert.key.task, alert.key.number, alert.offered);
    const Millis wait = timeUntilRaised(row.take<int64_t>());
    alert.wait = row.take<bool>() ? wait : 0ms;
  }
  return alerts;
}

Instant nextAlertTime(Database& database, std::string_view owner) {
  Instant next = kNever;
  for (const PendingAlert& alert : pendingAlerts(database, owner)) {
    if (alert.wait > 0ms) next = std::min(next, now() + alert.wait);
  }
  return next;
}

std::optional<Alert> offerAlert(Database& database, const AlertKey& key) {
  // Without a write where none is needed, since each wakes the readers who are blocked.
  const auto isNew = database.value<bool>(
      "SELECT offered ISNULL FROM alerts WHERE task_id = ? AND n = ? AND notified = 0", key.task,
      key.number);
  if (isNew.value_or(false)) {
    Transaction transaction(database, Transaction::Durability::Unsynced);
    database.execute(
        "UPDATE alerts SET offered = coalesce(offered, count) WHERE task_id = ? AND n = ?",
        key.task, key.number);
    transaction.commit();
  }
  std::optional<Alert> alert = pendingAlertOf(database, key.task);
  return alert && alert->key.number == key.number ? alert : std::nullopt;
}

void markAlertNotified(Transaction& transaction, const AlertKey& key,
                       std::optional<int64_t> shown) {
  const std::optional<Alert> alert = pendingAlertOf(transaction.database(), key.task);
  if (!alert || alert->key.number != key.number) return;
  const int64_t told =
      transaction
          ->value<int64_t>(
              "SELECT coalesce(?, offered, count) FROM alerts WHERE task_id = ? AND n = ?", shown,
              key.task, key.number)
          .value_or(0);
  transaction->execute("UPDATE alerts SET notified = 1, count = ? WHERE task_id = ? AND n = ?",
                       told, key.task, key.number);
  const AlertEvents& events = alert->events;
  if (told == events.count || !events.last) return;
  recordAlert(transaction, key.task, {*events.last, events.last, events.count - told});
}

}  // namespace bg
