#include "store/tables/schedules.hpp"

#include "store/model/schedule.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {

std::optional<std::string> otherRunningRun(Database& database, const Task& run) {
  return database.value<std::string>(
      "SELECT id FROM tasks INDEXED BY running WHERE status = 'running' AND every NOTNULL"
      " AND name = ? AND coalesce(project, launched_from, '') = ? AND id <> ?",
      run.name, run.origin.project.value_or(run.origin.directory.value_or("")), run.id);
}

std::optional<Task> runBefore(Database& database, const Task& run) {
  const auto id = database.value<std::string>(
      "SELECT id FROM tasks INDEXED BY finished_by_name WHERE end_order NOTNULL"
      " AND name = ?1 COLLATE NOCASE AND owner = ?2 AND seq < ?3 AND name = ?1 AND every NOTNULL"
      " AND coalesce(project, launched_from, '') = ?4 ORDER BY seq DESC LIMIT 1",
      run.name, run.owner, run.seq, run.origin.project.value_or(run.origin.directory.value_or("")));
  std::optional<Task> before = id ? findTask(database, *id) : std::nullopt;
  // One that was stopped was the last of an earlier schedule.
  if (before && (before->stopReason || before->status() == Status::Killed)) return std::nullopt;
  return before;
}

void countMissedRuns(Transaction& transaction, std::string_view id, int64_t start) {
  const Recipe recipe = findRecipe(transaction.database(), id).value_or(Recipe{});
  if (!recipe.every) return;
  transaction->execute("UPDATE tasks SET missed_runs = ? WHERE id = ?",
                       Schedule(recipe).after(recipe.at.value_or(start), start).missed, id);
}

void silenceRun(Transaction& transaction, std::string_view id) {
  transaction->execute(
      "UPDATE tasks SET notify_on_completion = 0, pending = 0, collected = 1,"
      " delivery_error = NULL WHERE id = ?",
      id);
}

TaskIds lastFinishedSingleIds(Database& database, const std::optional<std::string>& owner,
                              const std::optional<std::string>& place, int count) {
  return database.column(
      "SELECT id FROM tasks INDEXED BY finished_single WHERE end_order NOTNULL AND every ISNULL"
      " AND (?1 ISNULL OR owner = ?1) AND (?2 ISNULL OR coalesce(project, launched_from) = ?2)"
      " ORDER BY end_order DESC LIMIT ?3",
      owner, place, count);
}

}  // namespace bg
