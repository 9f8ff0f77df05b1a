#include "runtime/backend/backend.hpp"

#include <sys/stat.h>

#include "runtime/execution/local.hpp"
#include "runtime/execution/remains.hpp"
#include "runtime/ipc/lifeline.hpp"
#include "runtime/process/identity.hpp"
#include "runtime/slurm/batch_execution.hpp"
#include "runtime/slurm/jobs.hpp"
#include "store/base/error.hpp"
#include "store/tables/items.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

/// Whether the row can be believed that the task's supervisor died before the task's end.
bool diedOnDuty(const Home& home, const Task& task) {
  // One that dies leaves its lifeline. Without that the row may be from a backup, and the task may
  // have ended well and left a server running on purpose.
  // A durable task's surroundings last only until its end, and so prove as much.
  struct stat facts {};
  if (lstat(home.lifeline(task.id).c_str(), &facts) != 0 &&
      lstat(home.surroundings(task.id).c_str(), &facts) != 0) {
    return false;
  }
  // A copy of a store reads its original's running tasks as lost.
  const std::optional<Process> supervisor = findSupervisor(task.supervisor);
  const auto held = supervisor ? lifelineHeldBy(supervisor->pid, task.id) : std::nullopt;
  return !held || isSameFile(held->store, home.root());
}

/// From the row, which knows how many items there are, and -j as it is now.
int64_t mostItemsAtOnce(const Home& home, const std::string& id) {
  Database database(home, Database::Access::Supervisor);
  const std::optional<Task> batch = findTask(database, id);
  if (!batch) throw Error("Cannot start the batch: its row is gone");
  return std::min(batch->jobs.value_or(1),
                  ItemCounts::fromJson(batch->itemsJson.value_or("")).total);
}

}  // namespace

std::unique_ptr<Execution> prepareExecution(const Home& home, const Recipe& recipe,
                                            std::string_view id, const ChildPlan& command) {
  if (!recipe.slurm) return std::make_unique<LocalExecution>(id, command);
  if (recipe.batch) {
    return std::make_unique<SlurmBatchExecution>(
        recipe, id, command, [home, id = std::string(id)] { return mostItemsAtOnce(home, id); });
  }
  return std::make_unique<SlurmExecution>(id, command, planSrun(recipe, id, command), recipe.split);
}

void signalTask(const Task& task, int number) {
  if (task.onSlurm) return signalSlurmTask(task, number);
  signalLocalTask(task, number);
}

std::vector<std::string> killRemains(const Home& home, std::vector<Task> lost) {
  for (Task& task : lost) {
    if (!diedOnDuty(home, task)) task.attempt = 0;  // What never started has left nothing.
  }
  // These first: an srun is among them, and could otherwise submit its job after we have looked.
  std::vector<std::string> survivors = killLocalRemains(lost);

  TaskIds onSlurm;
  std::vector<std::string*> theirSurvivors;
  for (size_t index = 0; index < lost.size(); ++index) {
    const Task& task = lost[index];
    if (!task.onSlurm || task.attempt == 0) continue;
    onSlurm.push_back(task.id);
    theirSurvivors.push_back(&survivors[index]);
  }
  const std::vector<std::string> jobs = removeSlurmJobs(onSlurm);
  for (size_t index = 0; index < jobs.size(); ++index) {
    std::string& text = *theirSurvivors[index];
    if (!jobs[index].empty()) text += (text.empty() ? "" : "; ") + jobs[index];
  }
  return survivors;
}

}  // namespace bg
