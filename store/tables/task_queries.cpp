#include "store/tables/task_queries.hpp"

#include <limits>

#include "store/base/fields.hpp"
#include "store/base/format.hpp"
#include "store/base/strings.hpp"
#include "store/tables/task_columns.hpp"

namespace bg {
namespace {

std::optional<Task> findWhere(Database& database, std::string_view condition,
                              std::string_view value) {
  Query row = database.query(formatted("{} {}", selectTasks(), condition), value);
  if (!row.next()) return std::nullopt;
  return readTask(row, database.home());
}

/// The condition for TaskFilter::place, which is the parameter of this number.
std::string isInPlace(int parameter) {
  return formatted("(?{0} ISNULL OR coalesce(project, launched_from) = ?{0})", parameter);
}

/// The oldest task that ended at `time` or later, found among only those.
int64_t oldestEndedSince(Database& database, int64_t time) {
  // The plus keeps SQLite from walking the whole table in the order of `seq`.
  return database
      .value<int64_t>("SELECT min(+seq) FROM tasks INDEXED BY by_end_time WHERE end_time >= ?",
                      time)
      .value_or(std::numeric_limits<int64_t>::max());
}

/// A page of matches, newest first, each part of it read through the narrowest index that has it.
/// ?1 is the `seq` that the page starts below, and ?6 the lowest that a match can have among the
/// tasks whose `end_order` is at most ?7.
std::string pageStatement(const TaskFilter& filter, size_t rows) {
  const auto wants = [&](Status status) {
    return filter.statuses.empty() || std::find(filter.statuses.begin(), filter.statuses.end(),
                                                status) != filter.statuses.end();
  };
  const auto part = [&](std::string_view index, std::string_view terms) {
    // SQLite picks an index when it compiles, so the terms that have one appear only when they
    // apply.
    return formatted(
        "{} {} WHERE {} AND seq < ?1 AND {} AND {} AND (?4 = '' OR instr(?4, status))"
        " AND (?5 ISNULL OR end_time ISNULL OR end_time >= ?5) AND ?7 NOTNULL AND {}",
        selectTasks(), index, terms, filter.owner ? "owner = ?2" : "?2 ISNULL",
        filter.queue ? "queue = ?3" : "?3 ISNULL", isInPlace(8));
  };
  const char* history = filter.queue   ? "INDEXED BY by_queue"
                        : filter.owner ? "INDEXED BY by_owner"
                                       : "NOT INDEXED";
  std::vector<std::string> parts;
  if (wants(Status::Completed) && !filter.since) {
    parts.push_back(part(history, "1"));
  } else {
    if (wants(Status::Running)) parts.push_back(part("INDEXED BY running", "status = 'running'"));
    if (wants(Status::Completed)) {
      parts.push_back(part(history, "status <> 'running' AND seq >= ?6"));
    } else if (wants(Status::Failed) || wants(Status::Killed)) {
      parts.push_back(part("INDEXED BY unsuccessful", "error NOTNULL AND seq >= ?6"));
    }
    // Those that end while the list is being read.
    if (filter.since) parts.push_back(part("INDEXED BY finished", "end_order > ?7 AND seq < ?6"));
  }
  return formatted("{} ORDER BY seq DESC LIMIT {}", joined(parts, " UNION ALL "), rows);
}

}  // namespace

std::optional<Task> findTask(Database& database, std::string_view id) {
  return findWhere(database, "WHERE id = ?", id);
}

std::optional<Task> findRunningTaskWithKey(Database& database, std::string_view key) {
  return findWhere(database, "WHERE key = ? AND status = 'running'", key);
}

std::optional<Recipe> findRecipe(Database& database, std::string_view id) {
  const auto bytes = database.value<std::string>("SELECT recipe FROM tasks WHERE id = ?", id);
  if (!bytes) return std::nullopt;
  return decodeFields<Recipe>(*bytes);
}

bool taskExists(Database& database, std::string_view id) {
  return database.value<bool>("SELECT 1 FROM tasks WHERE id = ?", id).has_value();
}

bool isFrom(Database& database, std::string_view id, std::string_view place) {
  return database.value<bool>("SELECT 1 FROM tasks WHERE id = ?1 AND " + isInPlace(2), id, place)
      .has_value();
}

TaskIds idsWithPrefix(Database& database, std::string_view prefix, int limit) {
  // 'g' sorts after every hex digit. Unlike LIKE, a range gives no character a special meaning.
  return database.column("SELECT id FROM tasks WHERE id >= ? AND id < ? ORDER BY id LIMIT ?",
                         prefix, std::string(prefix) + 'g', limit);
}

TaskIds runningTaskIds(Database& database, const std::optional<std::string>& owner,
                       const std::optional<std::string>& queue,
                       const std::optional<std::string>& place) {
  return database.column(
      formatted("SELECT id FROM tasks INDEXED BY running WHERE status = 'running'"
                " AND (?1 ISNULL OR owner = ?1) AND (?2 ISNULL OR queue = ?2) AND {} ORDER BY seq",
                isInPlace(3)),
      owner, queue, place);
}

TaskIds lastFinishedIds(Database& database, const std::optional<std::string>& owner,
                        const std::optional<std::string>& place, int count) {
  return database.column(
      formatted("SELECT id FROM tasks INDEXED BY {} AND end_order NOTNULL AND {}"
                " ORDER BY end_order DESC LIMIT ?3",
                owner ? "finished_by_owner WHERE owner = ?1" : "finished WHERE ?1 ISNULL",
                isInPlace(2)),
      owner, place, count);
}

TaskIds uncollectedIds(Database& database, std::string_view owner,
                       const std::optional<std::string>& queue,
                       const std::optional<std::string>& place) {
  return database.column(
      formatted("SELECT id FROM tasks INDEXED BY uncollected WHERE owner = ?1 AND collected = 0"
                " AND (?2 ISNULL OR queue = ?2) AND {} ORDER BY seq",
                isInPlace(3)),
      owner, queue, place);
}

void forEachTask(Database& database, const TaskFilter& filter,
                 const std::function<bool(Task&)>& visit) {
  constexpr size_t kPageRows = 64;
  std::string statuses;
  for (const Status status : filter.statuses) statuses.append(nameOf(status)).append(" ");
  const std::string sql = pageStatement(filter, kPageRows);
  // Before the floor: a task that ends in between is then counted twice, and not missed.
  const int64_t lastEnd =
      database.value<int64_t>("SELECT max(end_order) FROM tasks WHERE end_order NOTNULL")
          .value_or(0);
  const int64_t floor = filter.since ? oldestEndedSince(database, *filter.since) : 0;

  std::vector<Task> page;
  do {
    const int64_t before = page.empty() ? std::numeric_limits<int64_t>::max() : page.back().seq;
    page.clear();
    for (Query row = database.query(sql, before, filter.owner, filter.queue, statuses, filter.since,
                                    floor, lastEnd, filter.place);
         row.next();) {
      page.push_back(readTask(row, database.home()));
    }
    for (Task& task : page) {
      if (!visit(task)) return;
    }
  } while (page.size() == kPageRows);
}

}  // namespace bg
