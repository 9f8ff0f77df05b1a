#include "store/tables/task_names.hpp"

namespace bg {

std::vector<NamedTask> runningTasksNamed(Database& database, std::string_view name,
                                         LetterCase letterCase, std::string_view owner) {
  std::vector<NamedTask> tasks;
  for (Query row = database.query(
           "SELECT id, owner FROM tasks INDEXED BY running WHERE status = 'running'"
           " AND name = ?1 COLLATE NOCASE AND (?2 OR name = ?1) ORDER BY owner = ?3 DESC, seq DESC",
           name, letterCase == LetterCase::Any, owner);
       row.next();) {
    NamedTask& task = tasks.emplace_back();
    row.into(task.id, task.owner);
  }
  return tasks;
}

std::optional<NamedTask> finishedTaskNamed(Database& database, std::string_view name,
                                           LetterCase letterCase, std::string_view owner) {
  // Both parts read only the index, and the second is run only if the first finds nothing.
  Query row = database.query(
      "SELECT id, owner FROM tasks WHERE seq = coalesce("
      "(SELECT seq FROM tasks INDEXED BY finished_by_name WHERE end_order NOTNULL"
      " AND name = ?1 COLLATE NOCASE AND (?2 OR name = ?1) AND owner = ?3 ORDER BY seq DESC),"
      "(SELECT max(seq) FROM tasks INDEXED BY finished_by_name WHERE end_order NOTNULL"
      " AND name = ?1 COLLATE NOCASE AND (?2 OR name = ?1)))",
      name, letterCase == LetterCase::Any, owner);
  if (!row.next()) return std::nullopt;
  NamedTask task;
  row.into(task.id, task.owner);
  return task;
}

std::vector<std::string> namesInUse(Database& database) {
  return database.column(
      "SELECT DISTINCT name FROM (SELECT name FROM tasks INDEXED BY running"
      " WHERE status = 'running' UNION ALL SELECT name FROM"
      " (SELECT name FROM tasks WHERE end_order NOTNULL ORDER BY end_order DESC LIMIT 200))");
}

}  // namespace bg
