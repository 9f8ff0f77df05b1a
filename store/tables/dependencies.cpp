#include "store/tables/dependencies.hpp"

#include "store/base/error.hpp"

namespace bg {

int addDependencies(Transaction& transaction, std::string_view id, const TaskIds& after) {
  int blockers = 0;
  for (const std::string& needed : after) {
    const auto status =
        transaction->value<std::string>("SELECT status FROM tasks WHERE id = ?", needed);
    if (!status) throw Error(unknownIdText(needed));
    if (*status == nameOf(Status::Completed)) continue;
    blockers += transaction->execute(
        "INSERT OR IGNORE INTO dependencies (task, needs, ended_as)"
        " VALUES (?, ?, nullif(?, 'running'))",
        id, needed, status);
  }
  return blockers;
}

TaskIds openDependencies(Database& database, std::string_view id, int limit) {
  return database.column(
      "SELECT needs FROM dependencies WHERE task = ? AND ended_as ISNULL LIMIT ?", id, limit);
}

std::optional<std::string> dependencyFailure(Database& database, std::string_view id) {
  Query row = database.query(
      "SELECT needs, ended_as FROM dependencies WHERE task = ? AND ended_as NOTNULL", id);
  if (!row.next()) return std::nullopt;
  const auto needed = row.take<std::string>();
  const bool killed = row.take<std::string>() == nameOf(Status::Killed);
  return formatted("Never started: its dependency {} {}", needed, killed ? "was killed" : "failed");
}

TaskIds settleDependencies(Transaction& transaction, std::string_view id, Status status) {
  transaction->execute("DELETE FROM dependencies WHERE task = ?", id);
  if (status != Status::Completed) {
    transaction->execute("UPDATE dependencies SET ended_as = ? WHERE needs = ?", nameOf(status),
                         id);
    return transaction->column("SELECT task FROM dependencies WHERE needs = ?", id);
  }
  // All become ready in this one transaction, so that a queue takes them in its order and not in
  // the order in which their supervisors happen to wake.
  transaction->execute(
      "UPDATE tasks SET blockers = blockers - 1"
      " WHERE id IN (SELECT task FROM dependencies WHERE needs = ?)",
      id);
  TaskIds ready = transaction->column(
      "SELECT id FROM dependencies JOIN tasks ON id = task WHERE needs = ? AND blockers = 0", id);
  transaction->execute("DELETE FROM dependencies WHERE needs = ?", id);
  return ready;
}

}  // namespace bg
