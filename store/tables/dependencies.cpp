#include "store/tables/dependencies.hpp"

#include <map>

#include "store/base/error.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

using Needs = std::map<std::string, Until>;

Needs needsOf(const Recipe& recipe) {
  Needs needs;
  // Of several needs for one task, the strictest counts.
  for (const auto& [task, until] : recipe.needs) {
    Until& kept = needs.try_emplace(task, until).first->second;
    kept = std::min(kept, until);
  }
  return needs;
}

/// Says whether a need was added.
bool addDependency(Transaction& transaction, std::string_view id, const std::string& needed,
                   bool anyEnd) {
  const auto status =
      transaction->value<std::string>("SELECT status FROM tasks WHERE id = ?", needed);
  if (!status) throw Error(unknownIdText(needed));
  if (anyEnd ? status != nameOf(Status::Running) : status == nameOf(Status::Completed))
    return false;
  return transaction->execute(
             "INSERT OR IGNORE INTO dependencies (task, needs, ended_as, any_end)"
             " VALUES (?, ?, nullif(?, 'running'), ?)",
             id, needed, status, anyEnd) > 0;
}

bool addNeedOfReadiness(Transaction& transaction, std::string_view id, const std::string& needed) {
  const std::optional<Task> task = findTask(transaction.database(), needed);
  if (!task) throw Error(unknownIdText(needed));
  checkTellsReadiness(transaction.database(), needed);
  if (task->ready()) return false;
  return transaction->execute(
             "INSERT OR IGNORE INTO dependencies (task, needs, ended_as, until_ready)"
             " VALUES (?, ?, nullif(?, 'running'), 1)",
             id, needed, nameOf(task->status())) > 0;
}

bool addNeed(Transaction& transaction, std::string_view id, const std::string& needed,
             Until until) {
  if (until == Until::Ready) return addNeedOfReadiness(transaction, id, needed);
  Database& database = transaction.database();
  if (until == Until::Completed &&
      !findRecipe(database, needed).value_or(Recipe{}).watched.empty()) {
    throw UsageError(formatted(
        "--after cannot wait for {}: with --watch it never completes. Use --after-ready", needed));
  }
  return addDependency(transaction, id, needed, until == Until::Ended);
}

}  // namespace

void checkTellsReadiness(Database& database, std::string_view id) {
  if (findRecipe(database, id).value_or(Recipe{}).tellsReadiness()) return;
  throw Error(formatted(
      "Cannot wait for {} to be ready: it was started without --ready or --ready-cmd", id));
}

TaskIds settleReadiness(Transaction& transaction, std::string_view id) {
  TaskIds met = transaction->column(
      "DELETE FROM dependencies WHERE needs = ? AND until_ready AND ended_as ISNULL RETURNING task",
      id);
  for (const std::string& dependent : met) {
    transaction->execute("UPDATE tasks SET blockers = blockers - 1 WHERE id = ?", dependent);
  }
  return met;
}

int addDependencies(Transaction& transaction, std::string_view id, const Recipe& recipe) {
  int unmet = 0;
  for (const auto& [needed, until] : needsOf(recipe)) {
    if (addNeed(transaction, id, needed, until)) ++unmet;
  }
  return unmet;
}

int replaceDependencies(Transaction& transaction, std::string_view id, const Recipe& before,
                        const Recipe& recipe) {
  if (const auto waiter = recipe.watched.empty()
                              ? std::nullopt
                              : transaction->value<std::string>(
                                    "SELECT task FROM dependencies WHERE needs = ? AND NOT "
                                    "coalesce(any_end, 0) AND NOT coalesce(until_ready, 0)",
                                    id)) {
    throw UsageError(formatted(
        "With --watch, {} would never complete, and {} waits for that with --after", id, *waiter));
  }
  Needs added = needsOf(recipe);
  for (const auto& [needed, until] : needsOf(before)) {
    if (const auto kept = added.find(needed); kept != added.end() && kept->second == until) {
      added.erase(kept);
    } else {
      transaction->execute("DELETE FROM dependencies WHERE task = ? AND needs = ?", id, needed);
    }
  }
  for (const auto& [needed, until] : added) addNeed(transaction, id, needed, until);
  const int unmet =
      transaction->value<int>("SELECT count(*) FROM dependencies WHERE task = ?", id).value_or(0);
  const auto closing = transaction->value<std::string>(
      "WITH RECURSIVE behind (id) AS (SELECT ?1"
      " UNION SELECT task FROM dependencies JOIN behind ON needs = id)"
      " SELECT needs FROM dependencies WHERE task = ?1 AND needs IN behind",
      id);
  if (!closing) return unmet;
  throw Error(formatted("Cannot make {} wait for {}: that would be a cycle", id,
                        *closing == id ? "itself" : *closing + ", which waits for it"));
}

TaskIds openDependencies(Database& database, std::string_view id, int limit) {
  return database.column(
      "SELECT needs FROM dependencies WHERE task = ? AND ended_as ISNULL LIMIT ?", id, limit);
}

TaskIds dependenciesToWatch(Database& database, std::string_view id) {
  return database.column(
      "SELECT needs FROM dependencies JOIN tasks ON id = needs"
      " WHERE task = ? AND ended_as ISNULL AND supervisor_pid NOTNULL",
      id);
}

TaskIds stoppingDependents(Database& database, std::string_view id) {
  // A dependent names the task that it waited for, of which this one may be a rerun.
  return database.column(
      "WITH RECURSIVE line (member) AS (SELECT ?1"
      " UNION SELECT rerun_of FROM line JOIN tasks ON id = member WHERE rerun_of NOTNULL)"
      " SELECT DISTINCT id FROM tasks INDEXED BY running JOIN line ON instr(after_ready, member)"
      " WHERE status = 'running' AND stop_reason NOTNULL AND supervisor_pid NOTNULL AND id <> ?1",
      id);
}

std::optional<std::string> dependencyFailure(Database& database, std::string_view id) {
  Query row = database.query(
      "SELECT needs, ended_as, until_ready FROM dependencies"
      " WHERE task = ? AND ended_as NOTNULL",
      id);
  if (!row.next()) return std::nullopt;
  const auto needed = row.take<std::string>();
  const bool killed = row.take<std::string>() == nameOf(Status::Killed);
  if (row.take<bool>()) {
    return formatted("Never started: its dependency {} ended before it was ready", needed);
  }
  return formatted("Never started: its dependency {} {}", needed, killed ? "was killed" : "failed");
}

TaskIds settleDependencies(Transaction& transaction, std::string_view id, Status status) {
  transaction->execute("DELETE FROM dependencies WHERE task = ?", id);
  transaction->execute(
      "UPDATE dependencies SET ended_as = ?1"
      " WHERE needs = ?2 AND (until_ready OR (?1 <> 'completed' AND any_end IS NOT 1))",
      nameOf(status), id);
  // All become ready in this one transaction, so that a queue takes them in its order and not in
  // the order in which their supervisors happen to wake.
  transaction->execute(
      "UPDATE tasks SET blockers = blockers - 1"
      " WHERE id IN (SELECT task FROM dependencies WHERE needs = ? AND ended_as ISNULL)",
      id);
  TaskIds decided = transaction->column(
      "SELECT id FROM dependencies JOIN tasks ON id = task"
      " WHERE needs = ? AND (blockers = 0 OR ended_as NOTNULL)",
      id);
  transaction->execute("DELETE FROM dependencies WHERE needs = ? AND ended_as ISNULL", id);
  return decided;
}

}  // namespace bg
