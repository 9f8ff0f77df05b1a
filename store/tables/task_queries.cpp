#include "store/tables/task_queries.hpp"

#include <limits>

#include "store/base/fields.hpp"
#include "store/base/format.hpp"

namespace bg {
namespace {

std::string selectTasks(std::string_view rest) {
  return std::string(
             "SELECT seq, id, name, description, command, argv, cwd, owner, create_time,"
             " timeout_seconds, is_agent, notify_on_completion, trigger_on_completion, persist,"
             " has_hook, on_slurm, queue, priority, key, after,"
             " boot_id, pid_namespace, supervisor_pid, supervisor_start, session_mark,"
             " attempt, not_before, start_time, end_time, end_order,"
             " pid, output_pipe, slurm_job_id, slurm_node,"
             " bytes_written, bytes_dropped - bytes_unsaved, bytes_unsaved,"
             " telemetry, pending, notified, collected, delivery_error,"
             " phase, reason, error, exit_code, signal, user_cpu_ms, system_cpu_ms, max_rss_kib"
             " FROM tasks ")
      .append(rest);
}

Task readTask(Query& row, const Home& home) {
  Task task;
  row.into(task.seq, task.id, task.name, task.description, task.command, task.argvJson, task.cwd,
           task.owner, task.createTime);
  row.into(task.timeoutSeconds, task.isAgent, task.notify, task.trigger, task.persist);
  row.into(task.hasHook, task.onSlurm, task.queue, task.priority, task.key, task.afterJson);
  SupervisorIdentity& supervisor = task.supervisor;
  row.into(supervisor.bootId, supervisor.pidNamespace, supervisor.pid, supervisor.startTicks,
           supervisor.sessionMark);
  row.into(task.attempt, task.notBefore, task.startTime, task.endTime, task.endOrder);
  Placement& placement = task.placement;
  row.into(placement.pid, placement.outputPipe, placement.slurmJobId, placement.slurmNode);
  row.into(task.output.written, task.output.rotated, task.output.unsaved);
  row.into(task.telemetryJson, task.pending, task.notified, task.collected, task.deliveryError);

  task.phase = phaseNamed(row.take<std::string>());
  const auto reason = row.take<std::optional<std::string>>();
  Outcome outcome{.reason = reasonNamed(reason.value_or("")).value_or(Reason::Lost)};
  row.into(outcome.error, outcome.exitCode, outcome.signal);
  if (reason) task.outcome = std::move(outcome);
  if (const auto userCpuMs = row.take<std::optional<int64_t>>()) {
    task.usage = {*userCpuMs, row.take<int64_t>(), row.take<int64_t>()};
  }
  // Not the stored path, which is out of date once the store has been moved.
  task.outputPath = home.output(task.id);
  return task;
}

std::optional<Task> findWhere(Database& database, std::string_view condition,
                              std::string_view value) {
  Query row = database.query(selectTasks(condition), value);
  if (!row.next()) return std::nullopt;
  return readTask(row, database.home());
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

TaskIds idsWithPrefix(Database& database, std::string_view prefix, int limit) {
  // 'g' sorts after every hex digit. Unlike LIKE, a range gives no character a special meaning.
  return database.column("SELECT id FROM tasks WHERE id >= ? AND id < ? ORDER BY id LIMIT ?",
                         prefix, std::string(prefix) + 'g', limit);
}

std::optional<std::string> newestTaskId(Database& database, std::string_view owner,
                                        std::string_view runningExcept) {
  return database.value<std::string>(
      "SELECT id FROM tasks WHERE owner = ? AND NOT (id = ? AND status = 'running')"
      " ORDER BY seq DESC LIMIT 1",
      owner, runningExcept);
}

TaskIds runningTaskIds(Database& database, const std::optional<std::string>& owner,
                       const std::optional<std::string>& queue) {
  return database.column(
      "SELECT id FROM tasks INDEXED BY running WHERE status = 'running'"
      " AND (?1 ISNULL OR owner = ?1) AND (?2 ISNULL OR queue = ?2) ORDER BY seq",
      owner, queue);
}

TaskIds lastFinishedIds(Database& database, const std::optional<std::string>& owner, int count) {
  if (owner) {
    return database.column(
        "SELECT id FROM tasks INDEXED BY by_owner WHERE owner = ? AND end_order NOTNULL"
        " ORDER BY end_order DESC LIMIT ?",
        owner, count);
  }
  return database.column(
      "SELECT id FROM tasks WHERE end_order NOTNULL ORDER BY end_order DESC LIMIT ?", count);
}

TaskIds uncollectedIds(Database& database, std::string_view owner,
                       const std::optional<std::string>& queue) {
  return database.column(
      "SELECT id FROM tasks INDEXED BY uncollected WHERE owner = ?1 AND collected = 0"
      " AND (?2 ISNULL OR queue = ?2) ORDER BY seq",
      owner, queue);
}

void forEachTask(Database& database, const TaskFilter& filter,
                 const std::function<bool(Task&)>& visit) {
  constexpr size_t kPageRows = 64;
  std::string statuses;
  for (const Status status : filter.statuses) statuses.append(nameOf(status)).append(" ");
  // SQLite picks an index when it compiles, so the terms that have one appear only when they apply.
  const bool onlyRunning = filter.statuses == std::vector{Status::Running};
  const std::string sql = selectTasks(formatted(
      "{} seq < ?1 AND {} AND (?3 ISNULL OR queue = ?3) AND (?4 = '' OR instr(?4, status))"
      " AND (?5 ISNULL OR end_time ISNULL OR end_time >= ?5) ORDER BY seq DESC LIMIT {}",
      onlyRunning ? "INDEXED BY running WHERE status = 'running' AND" : "WHERE",
      filter.owner ? "owner = ?2" : "?2 ISNULL", kPageRows));

  std::vector<Task> page;
  do {
    const int64_t before = page.empty() ? std::numeric_limits<int64_t>::max() : page.back().seq;
    page.clear();
    for (Query row =
             database.query(sql, before, filter.owner, filter.queue, statuses, filter.since);
         row.next();) {
      page.push_back(readTask(row, database.home()));
    }
    for (Task& task : page) {
      if (!visit(task)) return;
    }
  } while (page.size() == kPageRows);
}

}  // namespace bg
