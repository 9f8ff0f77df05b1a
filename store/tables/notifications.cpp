#include "store/tables/notifications.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {

std::optional<PendingNotification> nextPending(Database& database, std::string_view owner,
                                               int64_t afterEndOrder, bool onlyWaking) {
  Query row = database.query(
      "SELECT id, end_order FROM tasks INDEXED BY inbox WHERE pending = 1 AND owner = ?"
      " AND end_order > ? AND trigger_on_completion >= ? ORDER BY end_order LIMIT 1",
      owner, afterEndOrder, onlyWaking);
  if (!row.next()) return std::nullopt;
  return PendingNotification{row.take<std::string>(), row.take<int64_t>()};
}

void markNotified(Transaction& transaction, std::string_view id) {
  transaction->execute("UPDATE tasks SET pending = 0, notified = 1 WHERE id = ? AND pending = 1",
                       id);
}

void markCollected(Transaction& transaction, std::string_view id) {
  transaction->execute(
      "UPDATE tasks SET collected = 1, notified = notified OR (pending AND NOT has_hook),"
      " pending = pending AND has_hook WHERE id = ? AND status <> 'running'",
      id);
}

void setDeliveryError(Transaction& transaction, std::string_view id,
                      const std::optional<std::string>& error) {
  transaction->execute("UPDATE tasks SET delivery_error = ? WHERE id = ? AND pending = 1", error,
                       id);
}

bool hasFailureHook(Database& database, std::string_view id) {
  return !findRecipe(database, id).value_or(Recipe{}).onFailure.value_or("").empty();
}

}  // namespace bg
