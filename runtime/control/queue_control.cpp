#include "runtime/control/queue_control.hpp"

#include "runtime/ipc/lifeline.hpp"
#include "runtime/tasks/lost_tasks.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {

void changeQueue(Database& database, const std::string& name, const QueueChange& change) {
  recordLosses(database, runningTaskIds(database, std::nullopt, name));
  Transaction transaction(database, Transaction::Durability::Synced);
  configureQueue(transaction, name, change);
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
