#include "store/tables/task_writes.hpp"

#include "store/base/error.hpp"
#include "store/base/fields.hpp"
#include "store/tables/dependencies.hpp"
#include "store/tables/items.hpp"
#include "store/tables/notifications.hpp"
#include "store/tables/queue_memory.hpp"
#include "store/tables/queues.hpp"
#include "store/tables/successors.hpp"
#include "store/tables/task_columns.hpp"

namespace bg {
namespace {

constexpr std::string_view kCountRunning = "SELECT count(*) FROM tasks WHERE status = 'running'";

const std::string& insertStatement() {
  static const std::string sql =
      formatted("INSERT INTO tasks ({}, recipe) VALUES ({}, ?)",
                listColumns(TaskColumn::AtLaunch, "{}"), listColumns(TaskColumn::AtLaunch, "?"));
  return sql;
}

constexpr std::string_view kSelectForFinish =
    "SELECT queue, notify_on_completion AND stop_reason IS NOT 'shutdown',"
    " (SELECT max(end_order) FROM tasks WHERE end_order NOTNULL),"
    " EXISTS (SELECT 1 FROM dependencies WHERE needs = ?1 OR task = ?1), items NOTNULL"
    " FROM tasks WHERE id = ?1 AND status = 'running'";

const std::string& finishStatement() {
  static const std::string sql =
      formatted("UPDATE tasks SET {} WHERE id = ?", listColumns(TaskColumn::AtEnd, "{} = ?"));
  return sql;
}

}  // namespace

void prepareInsert(Database& database) {
  database.prepare(kCountRunning);
  database.prepare(insertStatement());
}

void prepareFinish(Database& database) {
  database.prepare(kSelectForFinish);
  database.prepare(finishStatement());
}

void insertTask(Transaction& transaction, Task& task, const Recipe& recipe) {
  if (transaction->value<int>(kCountRunning) >= kMaxRunningTasks) {
    throw Error(
        "Cannot start the task: the limit of 10,000 running tasks is reached. Wait for some with "
        "bg-wait, or stop some with bg-kill");
  }
  Query insert = transaction->query(insertStatement());
  bindColumns(insert, TaskColumn::AtLaunch, task);
  insert.bind(Blob{encodeFields(recipe)});
  insert.execute();
  task.seq = transaction->lastRowId();
  if (task.rerunOf) recordSuccessor(transaction, task);
}

void recordProgress(Transaction& transaction, std::string_view id, const Progress& progress,
                    const std::optional<std::string>& slot) {
  const Placement& placement = progress.placement;
  transaction->execute(
      "UPDATE tasks SET phase = CASE WHEN stop_reason ISNULL THEN ?1 ELSE 'stopping' END,"
      " attempt = ?2, start_time = ?3, pid = ?4, output_pipe = ?5, slurm_job_id = ?6,"
      " slurm_node = ?7, bytes_unsaved = max(bytes_unsaved, ?8),"
      " bytes_dropped = max(bytes_unsaved, ?8), slot = coalesce(?10, slot), ready_time = ?11,"
      " restarts_asked = ?12, awaits_change = ?13 AND stop_reason ISNULL, attempt_error = ?14,"
      " memory_enforcer = ?15"
      " WHERE id = ?9 AND status = 'running'",
      nameOf(progress.phase), progress.attempt, progress.startTime, placement.pid,
      placement.outputPipe, placement.slurmJobId, placement.slurmNode, progress.bytesUnsaved, id,
      slot, progress.readyTime, progress.restartsAsked, progress.awaitsChange,
      progress.attemptError, placement.memoryEnforcer);
}

void rewriteTask(Transaction& transaction, const Task& task, const Recipe& recipe) {
  Query update = transaction->query(
      formatted("UPDATE tasks SET {}, recipe = ? WHERE id = ? AND status = 'running'",
                listColumns(TaskColumn::AtEdit, "{} = ?")));
  bindColumns(update, TaskColumn::AtEdit, task);
  update.bind(Blob{encodeFields(recipe)});
  update.bind(task.id);
  update.execute();
}

void markStopping(Transaction& transaction, std::string_view id, Reason reason) {
  transaction->execute(
      "UPDATE tasks SET phase = 'stopping', awaits_change = 0, stop_reason = ?"
      " WHERE id = ? AND status = 'running' AND stop_reason IS NOT 'shutdown'",
      nameOf(reason), id);
}

void setTelemetry(Transaction& transaction, std::string_view id, std::string_view json) {
  transaction->execute("UPDATE tasks SET telemetry = ? WHERE id = ? AND status = 'running'", json,
                       id);
}

Finished finishTask(Transaction& transaction, Task task) {
  const std::string& id = task.id;
  std::optional<std::string> queue;
  bool notifies = false;
  int64_t lastEndOrder = 0;
  bool hasDependencyRows = false;
  bool isBatch = false;
  {
    Query row = transaction->query(kSelectForFinish, id);
    if (!row.next()) return {};
    row.into(queue, notifies, lastEndOrder, hasDependencyRows, isBatch);
  }
  if (isBatch) settleItems(transaction, task);
  task.phase.reset();
  task.held = false;
  task.awaitsChange = false;
  task.attemptError.reset();
  task.endOrder = lastEndOrder + 1;
  task.pending = notifies && task.outcome.value().reason != Reason::Shutdown;
  if (!task.pending) task.deliveryError.reset();
  Query update = transaction->query(finishStatement());
  bindColumns(update, TaskColumn::AtEnd, task);
  update.bind(id);
  update.execute();
  // From now on no wait may count as its delivery.
  if (task.status() == Status::Failed && hasFailureHook(transaction.database(), id)) {
    transaction->execute("UPDATE tasks SET has_hook = 1 WHERE id = ?", id);
  }

  Finished finished{.recorded = true};
  if (hasDependencyRows) finished.wake = settleDependencies(transaction, id, task.status());
  if (queue) {
    if (auto next = nextToStart(transaction.database(), *queue)) finished.wake.push_back(*next);
    for (std::string& batch : batchesSharingMemory(transaction.database(), *queue))
      finished.wake.push_back(std::move(batch));
  }
  return finished;
}

}  // namespace bg
