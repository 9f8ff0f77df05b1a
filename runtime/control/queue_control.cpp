#include "runtime/control/queue_control.hpp"

#include "runtime/ipc/lifeline.hpp"
#include "runtime/recovery/lost_tasks.hpp"
#include "store/base/error.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {

void changeQueue(Database& database, const std::string& name, const QueueChange& change) {
  recordLosses(database, runningTaskIds(database, std::nullopt, name));
  Transaction transaction(database, Transaction::Durability::Synced);
  configureQueue(transaction, name, change);
  // Only a member's own supervisor has its environment to keep.
  // And only a batch's runner knows whether it has items for more memory.
  const bool concernsAll = change.durable == true || change.memory;
  TaskIds wake = concernsAll ? runningTaskIds(database, std::nullopt, name) : TaskIds{};
  if (std::optional<std::string> next = nextToStart(database, name)) wake.push_back(*next);
  commitAndWake(transaction, wake);
}

void moveInQueue(Database& database, const std::string& id, Move move) {
  const auto refusal = [&](std::string_view cause) {
    return Error(formatted("Cannot move {}: {}", id, cause));
  };
  Transaction transaction(database, Transaction::Durability::Synced);
  const std::optional<Task> task = findTask(database, id);
  if (!task || !task->running() || task->attempt > 0) throw refusal("it no longer waits");
  if (!task->queue) throw refusal("it is in no queue");
  const std::string& queue = *task->queue;
  if (!swapWithNeighbour(transaction, *task, move)) {
    throw refusal(move == Move::Sooner ? "it can go no sooner" : "it can go no later");
  }
  commitAndWake(transaction, concernedByMove(database, queue, task->seq));
}

void removeQueue(Database& database, const std::string& name) {
  recordLosses(database, runningTaskIds(database, std::nullopt, name));
  Transaction transaction(database, Transaction::Durability::Synced);
  deleteQueue(transaction, name);
  transaction.commit();
}

}  // namespace bg
