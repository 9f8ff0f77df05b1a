#include "store/tables/task_writes.hpp"

#include "store/base/error.hpp"
#include "store/base/fields.hpp"
#include "store/tables/dependencies.hpp"
#include "store/tables/queues.hpp"

namespace bg {
namespace {

constexpr std::string_view kCountRunning = "SELECT count(*) FROM tasks WHERE status = 'running'";

constexpr std::string_view kInsert =
    "INSERT INTO tasks (status, id, name, description, command, argv, cwd, owner, output_path,"
    " create_time, timeout_seconds, is_agent, notify_on_completion, trigger_on_completion, persist,"
    " has_hook, on_slurm, queue, priority, key, after, boot_id, pid_namespace, supervisor_pid,"
    " supervisor_start, session_mark, phase, attempt, not_before, start_time, pid, output_pipe,"
    " blockers, recipe)"
    " VALUES ('running', ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?,"
    " ?, ?, ?, ?, ?, ?, ?, ?)";

constexpr std::string_view kSelectForFinish =
    "SELECT queue, notify_on_completion AND stop_reason IS NOT 'shutdown',"
    " (SELECT max(end_order) FROM tasks WHERE end_order NOTNULL),"
    " EXISTS (SELECT 1 FROM dependencies WHERE needs = ?1 OR task = ?1)"
    " FROM tasks WHERE id = ?1 AND status = 'running'";

constexpr std::string_view kFinish =
    "UPDATE tasks SET phase = NULL, status = ?, reason = ?, error = ?, exit_code = ?, signal = ?,"
    " end_time = ?, end_order = ?, pending = ?, delivery_error = ?, start_time = ?, pid = ?,"
    " slurm_job_id = ?, slurm_node = ?, bytes_written = ?, bytes_dropped = ?, bytes_unsaved = ?,"
    " user_cpu_ms = ?, system_cpu_ms = ?, max_rss_kib = ? WHERE id = ?";

}  // namespace

void prepareInsert(Database& database) {
  database.prepare(kCountRunning);
  database.prepare(kInsert);
}

void prepareFinish(Database& database) {
  database.prepare(kSelectForFinish);
  database.prepare(kFinish);
}

void insertTask(Transaction& transaction, Task& task, const Recipe& recipe, int blockers) {
  if (transaction->value<int>(kCountRunning) >= kMaxRunningTasks) {
    throw Error(
        "Cannot start the task: the limit of 10,000 running tasks is reached. Wait for some with "
        "bg-wait, or stop some with bg-kill");
  }
  const SupervisorIdentity& supervisor = task.supervisor;
  transaction->execute(kInsert, task.id, task.name, task.description, task.command, task.argvJson,
                       task.cwd, task.owner, task.outputPath, task.createTime, task.timeoutSeconds,
                       task.isAgent, task.notify, task.trigger, task.persist, task.hasHook,
                       task.onSlurm, task.queue, task.priority, task.key, task.afterJson,
                       supervisor.bootId, supervisor.pidNamespace, supervisor.pid,
                       supervisor.startTicks, supervisor.sessionMark, nameOf(task.phase.value()),
                       task.attempt, task.notBefore, task.startTime, task.placement.pid,
                       task.placement.outputPipe, blockers, Blob{encodeFields(recipe)});
  task.seq = transaction->lastRowId();
}

void recordProgress(Transaction& transaction, std::string_view id, const Progress& progress) {
  const Placement& placement = progress.placement;
  transaction->execute(
      "UPDATE tasks SET phase = CASE WHEN stop_reason ISNULL THEN ?1 ELSE 'stopping' END,"
      " attempt = ?2, start_time = ?3, pid = ?4, output_pipe = ?5, slurm_job_id = ?6,"
      " slurm_node = ?7, bytes_unsaved = ?8, bytes_dropped = ?8"
      " WHERE id = ?9 AND status = 'running'",
      nameOf(progress.phase), progress.attempt, progress.startTime, placement.pid,
      placement.outputPipe, placement.slurmJobId, placement.slurmNode, progress.bytesUnsaved, id);
}

void markStopping(Transaction& transaction, std::string_view id, Reason reason) {
  transaction->execute(
      "UPDATE tasks SET phase = 'stopping', stop_reason = ?"
      " WHERE id = ? AND status = 'running' AND stop_reason IS NOT 'shutdown'",
      nameOf(reason), id);
}

void setTelemetry(Transaction& transaction, std::string_view id, std::string_view json) {
  transaction->execute("UPDATE tasks SET telemetry = ? WHERE id = ? AND status = 'running'", json,
                       id);
}

Finished finishTask(Transaction& transaction, std::string_view id, const Ending& ending) {
  std::optional<std::string> queue;
  bool notifies = false;
  int64_t lastEndOrder = 0;
  bool hasDependencyRows = false;
  {
    Query row = transaction->query(kSelectForFinish, id);
    if (!row.next()) return {};
    row.into(queue, notifies, lastEndOrder, hasDependencyRows);
  }
  const Outcome& outcome = ending.outcome;
  const Placement& placement = ending.progress.placement;
  const bool pending = notifies && outcome.reason != Reason::Shutdown;
  const auto used = [&](int64_t ResourceUsage::*amount) {
    return ending.usage ? std::optional(*ending.usage.*amount) : std::nullopt;
  };
  transaction->execute(kFinish, nameOf(outcome.status()), nameOf(outcome.reason), outcome.error,
                       outcome.exitCode, outcome.signal, ending.endTime, lastEndOrder + 1, pending,
                       pending ? ending.deliveryError : std::nullopt, ending.progress.startTime,
                       placement.pid, placement.slurmJobId, placement.slurmNode,
                       ending.output.written, ending.output.dropped(), ending.output.unsaved,
                       used(&ResourceUsage::userCpuMs), used(&ResourceUsage::systemCpuMs),
                       used(&ResourceUsage::maxRssKib), id);

  Finished finished{.recorded = true};
  if (hasDependencyRows) finished.wake = settleDependencies(transaction, id, outcome.status());
  if (queue) {
    if (auto next = nextToStart(transaction.database(), *queue)) finished.wake.push_back(*next);
  }
  return finished;
}

}  // namespace bg
