#include "store/tables/handover.hpp"

#include "store/base/fields.hpp"
#include "store/base/format.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

constexpr std::string_view kOpenTasks =
    "(SELECT id, owner, seq FROM tasks INDEXED BY running WHERE status = 'running'"
    " UNION SELECT id, owner, seq FROM tasks INDEXED BY inbox WHERE pending = 1"
    " UNION SELECT id, owner, seq FROM alerts INDEXED BY pending_alerts"
    " CROSS JOIN tasks ON id = task_id WHERE alerts.notified = 0)";

}  // namespace

std::vector<std::string> ownersOfOpenTasks(Database& database) {
  return database.column(formatted("SELECT DISTINCT owner FROM {}", kOpenTasks));
}

TaskIds openTaskIds(Database& database, std::string_view owner) {
  return database.column(formatted("SELECT id FROM {} WHERE owner = ? ORDER BY seq", kOpenTasks),
                         owner);
}

void changeOwner(Transaction& transaction, std::string_view id, std::string_view owner,
                 std::string_view heir) {
  if (transaction->execute("UPDATE tasks SET owner = ? WHERE id = ? AND owner = ?", heir, id,
                           owner) == 0) {
    return;
  }
  // An --owner in the recipe would give a rerun back. No supervisor reads it, so it is no revision.
  std::optional<Recipe> recipe = findRecipe(transaction.database(), id);
  if (!recipe || !recipe->owner) return;
  recipe->owner = heir;
  transaction->execute("UPDATE tasks SET recipe = ? WHERE id = ?", Blob{encodeFields(*recipe)}, id);
}

}  // namespace bg
