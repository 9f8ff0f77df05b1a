#include "runtime/lookup/schedule_runs.hpp"

#include "runtime/lookup/lookup.hpp"
#include "store/tables/schedules.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {

std::string presentRun(Database& database, const std::string& id) {
  if (!findTask(database, id).value_or(Task{}).every) return id;
  const Task run = settleAndLoad(database, id);
  if (run.running() || run.stopReason || run.status() == Status::Killed) return id;
  return otherRunningRun(database, run).value_or(id);
}

std::string lastStartedRun(Database& database, const std::string& id) {
  const std::optional<Task> run = findTask(database, id);
  if (!run || !run->every || !run->running() || run->attempt > 0) return id;
  return runBefore(database, *run).value_or(*run).id;
}

}  // namespace bg
