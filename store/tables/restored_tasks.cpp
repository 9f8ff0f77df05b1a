#include "store/tables/restored_tasks.hpp"

#include "store/tables/task_writes.hpp"

namespace bg {

void endRestoredTask(Transaction& transaction, Task task) {
  task.outcome = {Reason::Lost, "Lost: the store was restored from a backup made before its end"};
  task.endTime = unixMillis();
  task.placement.pid.reset();
  finishTask(transaction, task);
  transaction->execute(
      "UPDATE tasks SET supervisor_pid = NULL, boot_id = NULL, pid_namespace = NULL,"
      " supervisor_start = NULL, session_mark = NULL, output_pipe = NULL WHERE id = ?",
      task.id);
}

}  // namespace bg
