#include "runtime/launch/replacement.hpp"

#include <algorithm>
#include <set>

#include "runtime/lookup/owner.hpp"
#include "store/base/audience.hpp"
#include "store/base/error.hpp"
#include "store/model/task_options.hpp"
#include "store/tables/admission.hpp"
#include "store/tables/dependencies.hpp"
#include "store/tables/task_names.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

/// Whether the task `id` is one of `stopped`, or would fail to start without one of them.
bool fallsWith(Database& database, const std::string& id, const TaskIds& stopped) {
  std::set<std::string> seen{id};
  for (TaskIds left{id}; !left.empty();) {
    const std::string next = std::move(left.back());
    left.pop_back();
    if (std::ranges::count(stopped, next) > 0) return true;
    const TaskIds open = openDependencies(database, next, kMaxRunningTasks);
    for (const Need& need : findRecipe(database, next).value_or(Recipe{}).needs) {
      if (need.until != Until::Ended && std::ranges::count(open, need.task) > 0 &&
          seen.insert(need.task).second)
        left.push_back(need.task);
    }
  }
  return false;
}

}  // namespace

TaskIds tasksToReplace(Database& database, const Task& task) {
  if (!task.origin.directory) {
    throw Error("Cannot replace a task: the directory of this launch is gone or not known");
  }
  TaskIds ids = runningOwnOrShared(database, task.owner, task.origin.place());
  std::erase_if(ids, [&](const std::string& id) {
    return findTask(database, id).value_or(Task{}).name != task.name;
  });
  return ids;
}

void checkReplacement(Transaction& transaction, Task task, const Recipe& recipe,
                      const QueueChange& change, const TaskIds& replaced) {
  if (std::ranges::count(replaced, enclosingTaskId()) > 0) {
    throw Error(formatted("Cannot replace {} from inside it: that would stop this launch too{}",
                          enclosingTaskId(), worded(". Use bg-restart", "")));
  }
  for (const auto& [needed, until] : recipe.needs) {
    if (until == Until::Ended || !fallsWith(transaction.database(), needed, replaced)) continue;
    throw UsageError(formatted(
        "{} cannot go with {} {}: that is the task to replace, or waits for it",
        findTaskOption("replace")->label(),
        findTaskOption(until == Until::Ready ? "after-ready" : "after")->label(), needed));
  }
  task.key.reset();  // A task that it replaces may still hold that.
  const Admission trial = admitTask(transaction, task, recipe, change,
                                    [](const Lease&) { return std::optional<Progress>(); });
  if (trial.dependencyFailure) {
    throw Error(
        formatted("{}. So {} was not replaced", *trial.dependencyFailure, replaced.front()));
  }
}

}  // namespace bg
