#include "store/tables/project_tasks.hpp"

namespace bg {

std::optional<std::string> lastFinishedOfFile(Database& database, std::string_view place,
                                              std::string_view name) {
  // The index gives the rows of a name by owner, so its numbers are sorted before any row is read.
  return database.value<std::string>(
      "SELECT id FROM tasks WHERE seq IN (SELECT seq FROM tasks INDEXED BY finished_by_name"
      " WHERE end_order NOTNULL AND name = ?1 COLLATE NOCASE)"
      " AND name = ?1 AND project_file NOTNULL AND coalesce(project, launched_from) = ?2"
      " ORDER BY seq DESC LIMIT 1",
      name, place);
}

}  // namespace bg
