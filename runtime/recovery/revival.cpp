#include "runtime/recovery/revival.hpp"

#include <unistd.h>

#include "runtime/ipc/lifeline.hpp"
#include "runtime/ipc/spawn_supervisor.hpp"
#include "runtime/recovery/lost_tasks.hpp"
#include "store/base/error.hpp"
#include "store/tables/durable.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {

bool staysUnrecorded(Database& database, const std::string& id) {
  try {
    const WriterLock lock(database.home(), now(), true);
  } catch (const StoreError&) {
    return false;
  }
  return !taskExists(database, id);
}

bool reviveTask(Database& database, const std::string& id) {
  const Home& home = database.home();
  const WriterLock lock = WriterLock::forRevival(home, now() + kToolPatience);
  // The revision is read before the recipe, so that the supervisor notices an edit in between.
  const std::optional<Task> task = findTask(database, id);
  if (!task || !task->dormant()) return false;
  std::optional<Assignment> assignment = assignmentToGoOn(database, *task);
  if (!assignment) return false;

  home.create();
  unlink(home.lifeline(id).c_str());
  NewSupervisor supervisor(*assignment);
  const SetupReport setup = supervisor.awaitSetup();
  if (setup.idTaken) return false;
  Transaction transaction(database, Transaction::Durability::Unsynced);
  const std::optional<TaskIds> wake = adoptTask(transaction, *task, setup.identity);
  if (!wake) return false;
  commitAndWake(transaction, *wake);
  supervisor.handOver({});
  return true;
}

void reviveAllAhead(Database& database, const TaskIds& ids) {
  if (ids.empty() || idsWithSurroundings(database.home()).empty()) return;
  const TaskIds ahead = withAllAhead(database, ids);
  recordLosses(database, ahead);
  for (const std::string& id : ahead) {
    const std::optional<Task> task = findTask(database, id);
    if (task && task->dormant()) reviveTask(database, id);
  }
}

void sweepSurroundings(Database& database) {
  sweepSurroundings(database, idsWithSurroundings(database.home()));
}

void sweepSurroundings(Database& database, const TaskIds& ids) {
  for (const std::string& id : ids) {
    if (access(database.home().surroundings(id).c_str(), F_OK) != 0) continue;
    // In this order: a launch holds its lifeline until its row is there.
    if (isSupervised(database.home(), id)) continue;
    const std::optional<Task> task = findTask(database, id);
    if (task ? !task->running() : staysUnrecorded(database, id))
      forgetSurroundings(database.home(), id);
  }
}

}  // namespace bg
