#include "store/tables/scripted_list.hpp"

#include "store/tables/items.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {

bool awaitsList(const Task& batch, const Recipe& recipe) {
  return recipe.listScript && !batch.lineItems &&
         ItemCounts::fromJson(batch.itemsJson.value_or("")).total == 0;
}

bool recordList(Database& database, std::string_view id, int64_t total,
                const std::vector<std::string>& parameters, int64_t bytesUnsaved) {
  Transaction transaction(database, Transaction::Durability::Synced);
  if (batchJobs(database, id).value_or(0) == 0) return false;
  recordBatchProgress(transaction, id, {.total = total}, bytesUnsaved);
  if (Recipe recipe = findRecipe(database, id).value_or(Recipe{});
      recipe.parameters != parameters) {
    recipe.parameters = parameters;
    // With a new revision, or an edit that has read the old recipe would write that back.
    database.execute("UPDATE tasks SET recipe = ?, revision = revision + 1 WHERE id = ?",
                     Blob{encodeFields(recipe)}, id);
  }
  transaction.commit();
  return true;
}

void recordListFault(Database& database, std::string_view id, std::string_view cause) {
  Transaction transaction(database, Transaction::Durability::Unsynced);
  // The column `error` must be NULL while a task runs.
  database.execute(
      "UPDATE tasks SET items = json_set(items, '$.error', ?) WHERE id = ? AND status = 'running'",
      cause, id);
  transaction.commit();
}

}  // namespace bg
