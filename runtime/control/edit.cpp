#include "runtime/control/edit.hpp"

#include <unistd.h>

#include <tuple>

#include "runtime/ipc/lifeline.hpp"
#include "runtime/launch/describe_task.hpp"
#include "runtime/launch/first_run.hpp"
#include "runtime/launch/task_port.hpp"
#include "runtime/launch/validate.hpp"
#include "runtime/process/task_variables.hpp"
#include "runtime/recovery/lost_tasks.hpp"
#include "store/base/error.hpp"
#include "store/model/schedule.hpp"
#include "store/model/task_options.hpp"
#include "store/tables/dependencies.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

[[noreturn]] void refuseEdit(const Task& task, std::string_view cause) {
  throw Error(formatted("Cannot change {}: {}", task.id, cause));
}

Task editableTask(Database& database, const std::string& id) {
  std::optional<Task> task = findTask(database, id);
  if (!task) throw Error(unknownIdText(id));
  if (!task->running()) throw Error(notRunningText(*task));
  if (task->attempt > 0) return std::move(*task);
  // In both cases its supervisor may already be recording the end.
  if (task->phase == Phase::Stopping) refuseEdit(*task, "it is being stopped");
  if (dependencyFailure(database, id)) refuseEdit(*task, "a dependency of it has not completed");
  return std::move(*task);
}

/// A supervisor may be weeks older than this program, and skips the keys that it does not know.
void checkHeeded(const Task& task, const TaskOption& option) {
  if (task.protocol >= std::max(option.protocol, task.attempt > 0 ? option.activeProtocol : 0))
    return;
  refuseEdit(task, formatted("it was started by an earlier release of bg, which would ignore {}. "
                             "Stop it, and use bg-run --rerun",
                             option.name().empty() ? "that" : formatted("--{}", option.name())));
}

[[noreturn]] void refuseStarted(const Task& task) {
  std::vector<std::string> names;
  for (const TaskOption& option : taskOptions()) {
    if (option.editable == TaskOption::Editable::WhileActive)
      names.push_back(formatted("--{}", option.name()));
  }
  refuseEdit(task, formatted("it has started, so only these of its own can change: {}",
                             joined(names, ", ")));
}

/// What the options meant under an earlier protocol, they go on meaning to its supervisors.
void checkRetriesHeeded(const Task& task, const Recipe& recipe) {
  constexpr int kProtocolOfServiceRetries = 4;
  const bool unlimited = recipe.retries == Recipe::kUnlimitedRetries;
  if (task.protocol >= kProtocolOfServiceRetries) return;
  if (!unlimited && (recipe.retries == 0 || recipe.restart == Restart::Never)) return;
  refuseEdit(task, formatted("it was started by an earlier release of bg, which would ignore {}. "
                             "Stop it, and use bg-run --rerun",
                             unlimited ? "--retries unlimited" : "--retries with --restart"));
}

void checkChanges(const Task& task, const Recipe& stored, const Recipe& recipe) {
  checkRetriesHeeded(task, recipe);
  for (const TaskOption& option : taskOptions()) {
    if (!option.differs(stored, recipe)) continue;
    if (task.attempt > 0 && option.editable != TaskOption::Editable::WhileActive)
      refuseStarted(task);
    checkHeeded(task, option);
  }
}

void editStarted(Transaction& transaction, const Task& before, const Recipe& recipe,
                 const QueueChange& change, const TaskEdit& edit) {
  Task task = before;
  if ((edit.held == true && !task.every) || edit.first) refuseEdit(task, "it has started");
  if (task.every && edit.held) {
    task.held = *edit.held;  // For the next run.
    rewriteTask(transaction, task, findRecipe(transaction.database(), task.id).value_or(recipe));
  }
  if (!edit.request) return;
  if (edit.restartsDelay || !edit.request->storedInput.empty() || change.any()) refuseStarted(task);
  const Task described = describeTask(recipe, task.owner);
  task.name = described.name;
  task.every = described.every;
  refuseSecondSchedule(transaction.database(), task);
  task.description = described.description;
  task.timeoutSeconds = described.timeoutSeconds;
  if (recipe.onComplete) task.hasHook = !recipe.onComplete->empty();
  if (recipe.jobs) task.jobs = recipe.jobs;
  ++task.revision;
  followEditWithPort(transaction, before, recipe, task, recipe);
  rewriteTask(transaction, task, recipe);
}

/// The row that `recipe` makes of the waiting task `before`.
Task redescribed(const Task& before, const Recipe& recipe, const TaskEdit& edit) {
  Task task = describeTask(recipe, edit.request.value().owner);
  task.id = before.id;
  task.seq = before.seq;
  task.origin = before.origin;
  task.held = before.held;
  task.durable = before.durable;
  task.revision = before.revision + 1;
  task.hasHook = recipe.onComplete ? !recipe.onComplete->empty() : before.hasHook;
  if (!edit.restartsDelay && !task.every) task.notBefore = before.notBefore;
  if (!edit.setsPriority && task.queue == before.queue) task.priority = before.priority;
  return task;
}

void putFirst(Database& database, Task& task) {
  if (!task.queue) refuseEdit(task, "it is in no queue, so it cannot go first");
  const std::optional<int64_t> highest = highestWaitingPriority(database, *task.queue, task.seq);
  if (highest) task.priority = std::max(task.priority, *highest + 1);
}

/// Before the commit, which is harmless only while the stored recipe does not read that file.
void keepInput(const Home& home, const Task& task, const Recipe& stored, const std::string& copy) {
  if (stored.input == Recipe::kStoredInput)
    refuseEdit(task, "it has a stored input already. Give --stdin a file");
  const std::string path = home.input(task.id);
  unlink(path.c_str());
  if (link(copy.c_str(), path.c_str()) != 0) throw SystemError("keep the input", copy);
  if (task.durable) syncInput(home, task.id);
}

void editWaiting(Transaction& transaction, const Task& before, const Recipe& stored,
                 const Recipe& recipe, const QueueChange& change, const TaskEdit& edit,
                 TaskIds& wake) {
  Database& database = transaction.database();
  if (edit.held || edit.first) checkHeeded(before, *findTaskOption("hold"));
  Task task = edit.request ? redescribed(before, recipe, edit) : before;
  task.held = edit.held.value_or(before.held);
  refuseSecondSchedule(database, task);

  if (const auto holder = task.key ? findRunningTaskWithKey(database, *task.key) : std::nullopt;
      holder && holder->id != task.id) {
    refuseEdit(task, formatted("task {} has that key and is running", holder->id));
  }
  task.blockers = blockersOf(task, replaceDependencies(transaction, task.id, stored, recipe));
  if (dependencyFailure(database, task.id)) {
    refuseEdit(task, "that dependency has ended without completing. --after-end accepts any end");
  }
  if (edit.first) putFirst(database, task);
  weighBatch(database, task, recipe);
  if (recipe.envFiles != stored.envFiles) checkEnvFiles(recipe, true);
  followEditWithPort(transaction, before, stored, task, recipe);
  // Written first, so that a queue that shrinks is checked against the new weight.
  rewriteTask(transaction, task, recipe);
  prepareQueueFor(transaction, task, change);
  if (edit.request && !edit.request->storedInput.empty()) {
    keepInput(database.home(), task, stored, edit.request->storedInput);
  }
  for (const auto& queue : {before.queue, task.queue}) {
    if (!queue) continue;
    for (std::string& id : concernedByMove(database, *queue, task.seq))
      wake.push_back(std::move(id));
  }
}

/// A schedule's waiting run is due when its recipe's `at` says.
void replanRun(const Task& task, const Recipe& stored, const TaskEdit& edit, Recipe& recipe) {
  if (!recipe.every) return;
  if (!stored.every) refuseEdit(task, "--every changes a schedule, and this task is none");
  const bool changed = recipe.every != stored.every || recipe.timeZone != stored.timeZone;
  if (changed) completeSchedule(recipe);
  const int64_t time = unixMillis();
  if (edit.restartsDelay) {
    recipe.at = recipe.at.value_or(time + std::exchange(recipe.delay, 0ms).count());
  } else if (changed && task.attempt == 0) {
    recipe.at = Schedule(recipe).after(time, time).next;
  }
}

void editAlike(Database& database, const TaskIds& ids, const TaskEdit& edit) {
  std::vector<TaskEdit> edits(ids.size(), edit);
  for (size_t index = 0; index < ids.size(); ++index) edits[index].id = ids[index];
  std::ignore = editTasks(database, edits);  // Only a request can be out of date.
}

}  // namespace

bool editTasks(Database& database, const std::vector<TaskEdit>& edits) {
  TaskIds wake;
  for (const TaskEdit& edit : edits) wake.push_back(edit.id);
  recordLosses(database, wake);
  Transaction transaction(database, Transaction::Durability::Synced);
  for (size_t left = edits.size(); left > 0; --left) {
    const TaskEdit& edit = edits[left - 1];
    const Task task = editableTask(database, edit.id);
    if (edit.request && edit.revision != task.revision) return false;
    const Recipe stored = findRecipe(database, task.id).value_or(Recipe{});
    Recipe recipe = edit.request ? edit.request->recipe : stored;
    if (edit.request) validate(recipe);
    const QueueChange change = takeQueueChange(recipe);
    replanRun(task, stored, edit, recipe);
    checkChanges(task, stored, recipe);
    if (task.attempt > 0) {
      editStarted(transaction, task, recipe, change, edit);
    } else {
      editWaiting(transaction, task, stored, recipe, change, edit, wake);
    }
  }
  std::ranges::sort(wake);
  wake.erase(std::unique(wake.begin(), wake.end()), wake.end());
  commitAndWake(transaction, wake);
  return true;
}

void holdTasks(Database& database, const TaskIds& ids) {
  editAlike(database, ids, {.held = true});
}

void releaseTasks(Database& database, const TaskIds& ids) {
  editAlike(database, ids, {.held = false});
}

void moveToFirst(Database& database, const TaskIds& ids) {
  editAlike(database, ids, {.first = true});
}

}  // namespace bg
