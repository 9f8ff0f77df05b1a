#include "runtime/control/queue_control.hpp"

#include "runtime/ipc/lifeline.hpp"
#include "runtime/tasks/lost_tasks.hpp"
#include "store/tables/queues.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {

void changeQueue(Database& database, const std::string& name, std::optional<int64_t> jobs,
                 std::optional<bool> paused) {
  recordLosses(database, runningTaskIds(database, std::nullopt, name));
  Transaction transaction(database, Transaction::Durability::Synced);
  configureQueue(transaction, name, jobs, paused);
  const std::optional<std::string> next = nextToStart(database, name);
  commitAndWake(transaction, next ? TaskIds{*next} : TaskIds{});
}

void removeQueue(Database& database, const std::string& name) {
  recordLosses(database, runningTaskIds(database, std::nullopt, name));
  Transaction transaction(database, Transaction::Durability::Synced);
  deleteQueue(transaction, name);
  transaction.commit();
}

}  // namespace bg
