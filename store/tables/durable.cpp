#include "store/tables/durable.hpp"

#include "store/base/strings.hpp"
#include "store/tables/items.hpp"
#include "store/tables/queues.hpp"

namespace bg {

void markDurable(Transaction& transaction, std::string_view id) {
  transaction->execute("UPDATE tasks SET durable = 1 WHERE id = ? AND status = 'running'", id);
}

void makeDormant(Transaction& transaction, std::string_view id) {
  const int changed = transaction->execute(
      "UPDATE tasks SET phase = CASE WHEN stop_reason ISNULL THEN 'waiting' ELSE 'stopping' END,"
      " pid = NULL, output_pipe = NULL, slurm_job_id = NULL, slurm_node = NULL,"
      " supervisor_pid = NULL, boot_id = NULL, pid_namespace = NULL, supervisor_start = NULL,"
      " session_mark = NULL, ready_time = NULL, awaits_change = 0"
      " WHERE id = ? AND status = 'running'",
      id);
  if (changed > 0) requeueItemsInFlight(transaction, id);
}

std::optional<TaskIds> adoptTask(Transaction& transaction, const Task& task,
                                 const SupervisorIdentity& supervisor) {
  const int changed = transaction->execute(
      "UPDATE tasks SET supervisor_pid = ?, boot_id = ?, pid_namespace = ?, supervisor_start = ?,"
      " session_mark = ?"
      " WHERE id = ? AND status = 'running' AND supervisor_pid ISNULL AND stop_reason ISNULL",
      supervisor.pid, supervisor.bootId, supervisor.pidNamespace, supervisor.startTicks,
      supervisor.sessionMark, task.id);
  if (changed == 0) return std::nullopt;
  // Nobody watches a dormant task, so its dependents and its neighbours must begin to.
  TaskIds wake = transaction->column("SELECT task FROM dependencies WHERE needs = ?", task.id);
  wake.push_back(task.id);
  if (task.queue) {
    for (std::string& id : concernedByMove(transaction.database(), *task.queue, task.seq)) {
      wake.push_back(std::move(id));
    }
  }
  return wake;
}

TaskIds withAllAhead(Database& database, const TaskIds& ids) {
  // A queue is a step of its own, so that its members are listed once and not once for each other.
  return database.column(
      "WITH RECURSIVE ahead (task_id, queue_name) AS (SELECT value, NULL FROM json_each(?)"
      " UNION SELECT needs, NULL FROM ahead JOIN dependencies ON task = task_id"
      " UNION SELECT NULL, queue FROM ahead JOIN tasks ON id = task_id"
      "   WHERE status = 'running' AND attempt = 0"
      " UNION SELECT id, NULL FROM ahead JOIN tasks INDEXED BY running"
      "   ON queue = queue_name AND status = 'running')"
      " SELECT id FROM ahead JOIN tasks ON id = task_id WHERE status = 'running' ORDER BY seq",
      "[\"" + joined(ids, "\",\"") + "\"]");
}

bool hasDormantMember(Database& database, std::string_view queue) {
  return database
      .value<bool>(
          "SELECT 1 FROM tasks INDEXED BY dormant"
          " WHERE status = 'running' AND queue = ? AND supervisor_pid ISNULL AND NOT held",
          queue)
      .has_value();
}

}  // namespace bg
