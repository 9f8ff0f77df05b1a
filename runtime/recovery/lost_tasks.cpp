#include "runtime/recovery/lost_tasks.hpp"

#include <unistd.h>

#include "runtime/backend/backend.hpp"
#include "runtime/ipc/lifeline.hpp"
#include "runtime/output/reader.hpp"
#include "runtime/process/identity.hpp"
#include "runtime/recovery/durable_loss.hpp"
#include "runtime/recovery/kept_outcome.hpp"
#include "runtime/recovery/next_run.hpp"
#include "store/model/surroundings.hpp"
#include "store/tables/durable.hpp"
#include "store/tables/notifications.hpp"
#include "store/tables/task_queries.hpp"
#include "store/tables/task_writes.hpp"

namespace bg {
namespace {

void noteHookNotRun(Database& database, Task& ended, std::string_view cause) {
  const bool hooksFailure = ended.status() == Status::Failed && hasFailureHook(database, ended.id);
  if ((ended.hasHook || hooksFailure) && ended.notify && ended.trigger) {
    ended.deliveryError = formatted("The --on-{} script was not run: {}",
                                    hooksFailure ? "failure" : "complete", cause);
  }
}

void markLost(Database& database, Task& task, const std::string& survivors, bool restarted) {
  std::string error = restarted
                          ? "Lost: the machine restarted"
                          : formatted("Lost: its supervisor (pid {}) died", task.supervisor.pid);
  if (!survivors.empty()) error += "; " + survivors;
  task.phase.reset();
  task.outcome = {Reason::Lost, error};
  task.endTime = unixMillis();
  noteHookNotRun(database, task, "the task was lost");
}

/// Returns the next runs of the schedules among them.
TaskIds record(Database& database, std::vector<Task>& lost, Millis patience) {
  TaskIds nextRuns;
  {
    Transaction transaction(database, Transaction::Durability::Synced, patience);
    TaskIds wake;
    for (const Task& task : lost) {
      if (task.running()) {
        makeDormant(transaction, task.id);
        continue;
      }
      // Before the commit, so that no crash leaves them behind an ended task. But a schedule needs
      // them until its next run is recorded.
      if (!task.every) {
        if (task.durable) forgetSurroundings(database.home(), task.id);
        // It may have been becoming durable.
        unlink(database.home().surroundings(task.id).c_str());
      }
      const FinishedRun finished = finishRun(transaction, task);
      if (finished.next) nextRuns.push_back(*finished.next);
      wake.insert(wake.end(), finished.wake.begin(), finished.wake.end());
      const std::optional<KeptOutcome> kept = findKeptOutcome(database.home(), task);
      if (finished.recorded && kept && kept->result)
        insertResult(transaction, task.id, *kept->result);
    }
    commitAndWake(transaction, wake);
  }
  for (Task& task : lost) {
    if (!task.running()) {
      if (task.every) forgetSurroundings(database.home(), task.id);
      database.home().removeRunFiles(task.id);
      unlink(database.home().outcome(task.id).c_str());
    }
    // Another tool may have recorded it first, and the row is what counts.
    task = findTask(database, task.id).value_or(task);
  }
  return nextRuns;
}

Losses settle(Database& database, const TaskIds& ids, Millis patience, TaskIds& nextRuns) {
  const Home& home = database.home();
  Losses losses;
  std::vector<Task> ended;
  DurableLosses durable(database, patience);
  for (const std::string& id : ids) {
    if (isSupervised(home, id)) continue;
    // Read second: a supervisor commits before it lets go, so this row is its last word.
    std::optional<Task> task = findTask(database, id);
    if (!task || !task->running() || mendLifeline(home, *task)) continue;
    // Once more, since a supervisor whose lifeline was deleted may have ended only just now.
    task = findTask(database, id);
    if (!task || !task->running()) continue;
    if (std::optional<KeptOutcome> kept = findKeptOutcome(home, *task)) {
      if (task->durable && !durable.takeCharge(*task)) continue;
      noteHookNotRun(database, ended.emplace_back(std::move(kept->ended)),
                     "the end was recorded late");
      if (task->durable) durable.deliverLate(ended.back());
    } else if (!task->durable || durable.takeCharge(*task)) {
      losses.tasks.push_back(std::move(*task));
    }
  }
  losses.unrecorded = durable.obstacle();
  if (losses.tasks.empty() && ended.empty()) return losses;

  // Killed first, so that a terminal row means that nothing is left, even if we crash in between.
  const std::vector<std::string> survivors = killRemains(home, losses.tasks);
  const std::string& bootId = ownPidScope().bootId;
  for (size_t index = 0; index < losses.tasks.size(); ++index) {
    Task& task = losses.tasks[index];
    measureOutput(home, task);
    const Task before = task;
    markLost(database, task, survivors[index], task.supervisor.bootId != bootId);
    if (task.durable) durable.decide(before, survivors[index].empty(), task);
  }
  losses.tasks.insert(losses.tasks.end(), ended.begin(), ended.end());
  try {
    nextRuns = record(database, losses.tasks, patience);
  } catch (const StoreError& error) {
    losses.unrecorded = error;
  }
  return losses;
}

}  // namespace

Losses settleLosses(Database& database, const TaskIds& ids, Millis patience) {
  TaskIds nextRuns;
  Losses losses = settle(database, ids, patience, nextRuns);
  // Only now, since settling holds the lock that a revival takes.
  for (const std::string& id : nextRuns) startNextRun(database, id);
  return losses;
}

bool recordLosses(Database& database, const TaskIds& ids) {
  const Losses losses = settleLosses(database, ids, database.patience());
  if (losses.unrecorded) throw StoreError(*losses.unrecorded);
  return !losses.tasks.empty();
}

void measureOutput(const Home& home, Task& task) {
  if (!task.running()) return;
  if (const std::optional<OutputFile> output = OutputFile::open(home, task.id)) {
    task.output.setRotated(output->begin());
    task.output.written = output->end();
  }
}

}  // namespace bg
