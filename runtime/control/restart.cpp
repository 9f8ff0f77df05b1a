#include "runtime/control/restart.hpp"

#include "runtime/control/edit.hpp"
#include "runtime/ipc/lifeline.hpp"
#include "runtime/lookup/lookup.hpp"
#include "runtime/recovery/revival.hpp"
#include "runtime/wait/wait.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/model/piped_input.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

bool awaitsItsTime(const Task& task) {
  return task.every && task.attempt == 0;
}

/// Makes a schedule's waiting run due.
void runNow(Database& database, const std::string& id) {
  for (Task task; (task = settleAndLoad(database, id)).running() && awaitsItsTime(task);) {
    LaunchRequest request{.recipe = findRecipe(database, id).value_or(Recipe{})};
    request.owner = task.owner;
    if (request.recipe.at <= unixMillis()) break;
    request.recipe.at = unixMillis();
    const TaskEdit edit{
        .id = id, .request = std::move(request), .revision = task.revision, .restartsDelay = true};
    if (editTasks(database, {edit})) break;
  }
  reviveAllAhead(database, {id});
}

}  // namespace

void checkRestartable(Database& database, const Task& task) {
  const auto refuse = [&](std::string_view cause) {
    throw Error(formatted("Cannot restart {}: {}", task.id, cause));
  };
  if (task.every && task.held) refuse("it is held. Run bg-edit --release");
  if (awaitsItsTime(task) && !task.stopReason) return;
  if (task.dormant()) refuse("it was interrupted. Run bg-resume");
  if (task.attempt == 0) refuse("it has not started");
  if (task.itemsJson) refuse("it is a batch, and still running");
  if (task.stopReason) refuse("it is being stopped");
  if (needsItsPipe(database.home(), task.id, findRecipe(database, task.id).value_or(Recipe{})))
    refuse(kPipeRemedy);
}

void requestRestart(Database& database, const Task& task) {
  checkRestartable(database, task);
  if (awaitsItsTime(task)) return runNow(database, task.id);
  sendRequest(database.home(), task.id, {.kind = Request::Kind::Restart});
}

std::vector<Task> restartTasks(Database& database, const std::vector<Task>& tasks) {
  for (const Task& task : tasks) checkRestartable(database, task);
  std::vector<Task> restarted;
  // One after another, oldest first, so that a stack is never down all at once.
  for (const Task& before : tasks) {
    Wait wait(database, {before.id});
    wait.revive();
    wait.watcher().watchStore();
    requestRestart(database, before);
    Task task = wait.task(before.id);
    // A run's turn in its queue may be long in coming.
    const bool queues = awaitsItsTime(before) && before.queue;
    while (!queues && task.running() && task.attempt == before.attempt) {
      wait.step();
      task = wait.task(before.id);
    }
    restarted.push_back(std::move(task));
  }
  return restarted;
}

}  // namespace bg
