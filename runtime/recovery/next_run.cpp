#include "runtime/recovery/next_run.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/output/warning_log.hpp"
#include "runtime/recovery/revival.hpp"
#include "store/base/error.hpp"
#include "store/model/item.hpp"
#include "store/model/schedule.hpp"
#include "store/model/surroundings.hpp"
#include "store/tables/admission.hpp"
#include "store/tables/schedules.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

/// Makes the output file of a new task, and returns its ID.
std::string claimRunId(Database& database) {
  while (true) {
    std::string id = randomTaskId();
    if (taskExists(database, id)) continue;
    const std::string path = database.home().output(id);
    if (tryOpen(path, O_WRONLY | O_CREAT | O_EXCL)) return id;
    if (errno != EEXIST) throw SystemError("create", path);
  }
}

/// Links, which take no room. One that is missing fails the next run, which says so.
void passFilesOn(const Home& home, const std::string& from, const std::string& to) {
  for (const auto& [old, path] : {std::pair(home.input(from), home.input(to)),
                                  std::pair(home.surroundings(from), home.surroundings(to))}) {
    if (link(old.c_str(), path.c_str()) != 0) {
      if (errno == ENOENT) continue;
      throw SystemError("create", path);
    }
    if (fsync(openFile(parentOf(path), O_RDONLY).get()) != 0) throw SystemError("sync", path);
  }
}

/// What every run has in common with `run`, as it was before its end.
Task runLike(const Task& run) {
  Task next = run;
  next.createTime = unixMillis();
  next.phase = Phase::Waiting;
  next.supervisor = {};
  next.placement = {};
  next.attempt = 0;
  next.startTime.reset();
  next.slot.reset();
  next.rerunOf.reset();
  next.missedRuns.reset();
  // A batch's script gives each run its list.
  if (next.itemsJson) next.itemsJson = ItemCounts().json();
  next.lineItems.reset();
  return next;
}

std::string recordNextRun(Transaction& transaction, const Task& run, Recipe recipe, int64_t start) {
  const Home& home = transaction->home();
  Task next = runLike(run);
  try {
    next.id = claimRunId(transaction.database());
    passFilesOn(home, run.id, next.id);
  } catch (const SystemError& error) {
    if (next.id != run.id) home.removeTaskFiles(next.id);
    throw StoreError(StoreError::Cause::Other, error.what());
  }
  next.outputPath = home.output(next.id);
  next.notBefore = recipe.at = Schedule(recipe).after(recipe.at.value_or(start), start).next;
  next.blockers = blockersOf(next, 0);
  weighBatch(transaction.database(), next, recipe);
  insertTask(transaction, next, recipe);
  return next.id;
}

}  // namespace

FinishedRun finishRun(Transaction& transaction, const Task& ended, bool stopAsked) {
  if (!ended.every) return {finishTask(transaction, ended)};
  Database& database = transaction.database();
  const std::optional<Task> run = findTask(database, ended.id);
  FinishedRun finished{finishTask(transaction, ended)};
  if (!run || !finished.recorded) return finished;

  const Recipe recipe = findRecipe(database, run->id).value_or(Recipe{});
  const bool routine = ended.status() == Status::Completed && !recipe.notifyAsked &&
                       runBefore(database, *run).value_or(Task{}).status() != Status::Failed;
  if (routine || !run->notify) silenceRun(transaction, run->id);
  if (stopAsked || run->stopReason || ended.status() == Status::Killed) return finished;
  // Without them, each next run would be lost at once.
  if (run->dormant() && access(database.home().surroundings(run->id).c_str(), F_OK) != 0)
    return finished;
  const int64_t start = ended.startTime.value_or(ended.endTime.value_or(unixMillis()));
  countMissedRuns(transaction, run->id, start);
  finished.next = recordNextRun(transaction, *run, recipe, start);
  return finished;
}

void startNextRun(Database& database, const std::string& id) {
  try {
    reviveTask(database, id);
  } catch (const Error& error) {
    logWarning(database.home(), id, formatted("This run waits for bg-resume: {}", error.what()));
  }
}

void startNextRunAside(const Home& home, const std::string& id) {
  const Home here(home.root());  // Found while the descriptor that follows it is open.
  prctl(PR_SET_CHILD_SUBREAPER, 0);
  const pid_t child = fork();
  if (child == 0) closefrom(STDERR_FILENO + 1);
  try {
    if (child <= 0) {
      Database database(here);
      startNextRun(database, id);
    }
  } catch (const std::exception& error) {
    logWarning(here, id, error.what());
  }
  if (child == 0) _exit(0);
  if (child > 0) TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

}  // namespace bg
