#include "runtime/control/stop.hpp"

#include <csignal>

#include "runtime/backend/backend.hpp"
#include "runtime/ipc/lifeline.hpp"
#include "runtime/lookup/schedule_runs.hpp"
#include "runtime/process/identity.hpp"
#include "runtime/process/process.hpp"
#include "runtime/process/sigkill.hpp"
#include "runtime/recovery/lost_tasks.hpp"
#include "runtime/wait/wait.hpp"
#include "store/base/error.hpp"
#include "store/tables/notifications.hpp"
#include "store/tables/task_queries.hpp"
#include "store/tables/task_writes.hpp"

namespace bg {
namespace {

bool hasReliedOnAnother(const Task& task) {
  return task.attempt > 0 && task.afterReadyJson != "[]";
}

/// The longest that the dependents among `tasks` can take to stop, one after another.
Millis timeOfDependents(Database& database, const std::vector<Task>& tasks,
                        const StopOrder& order) {
  Millis total = 0ms;
  for (const Task& task : tasks) {
    if (!hasReliedOnAnother(task)) continue;
    total += order.grace.value_or(findRecipe(database, task.id).value_or(Recipe{}).grace) +
             kKillPatience;
  }
  return std::min<Millis>(total, 24h);
}

/// A task that has been ready may wait for up to `turn`, while those that rely on it stop. Its own
/// supervisor sees to that, since the caller may not stay.
void sendToAll(const Home& home, const std::vector<Task>& tasks, const StopOrder& order,
               Millis turn) {
  for (const Task& task : tasks) {
    sendRequest(home, task.id,
                {.kind = order.shutdown ? Request::Kind::Shutdown : Request::Kind::Stop,
                 .turnMs = task.readyTime ? static_cast<int32_t>(turn.count()) : 0,
                 .graceMs = order.grace.value_or(-1ms).count()});
    const std::optional<Process> supervisor = findSupervisor(task.supervisor);
    if (supervisor && supervisor->stopped) supervisor->signal(SIGCONT);
  }
}

void askToStop(Database& database, const TaskIds& ids, const StopOrder& order) {
  std::vector<Task> tasks;
  for (const std::string& id : ids) {
    if (auto task = findTask(database, id); task && task->running())
      tasks.push_back(std::move(*task));
  }
  if (tasks.empty()) return;
  // Newest first, so that even without the marks a task hears before those that it waits for.
  std::sort(tasks.begin(), tasks.end(),
            [](const Task& one, const Task& other) { return one.seq > other.seq; });
  const Millis turn = timeOfDependents(database, tasks, order);
  try {
    Transaction transaction(database, Transaction::Durability::Unsynced, order.markPatience);
    for (const Task& task : tasks) {
      markStopping(transaction, task.id, order.shutdown ? Reason::Shutdown : Reason::User);
    }
    // Before the commit, so that no crash leaves a task marked and not told. None of them can
    // record its end until the lock is free, and by then all are marked.
    sendToAll(database.home(), tasks, order, turn);
    transaction.commit();
  } catch (const StoreError&) {
    sendToAll(database.home(), tasks, order, 0ms);
  }
  // A dormant task has no supervisor to hear, so it is ended from here.
  TaskIds durable;
  for (const Task& task : tasks) {
    if (task.durable) durable.push_back(task.id);
  }
  settleLosses(database, durable, order.markPatience);
}

std::vector<Task> stopAndAwait(Database& database, const TaskIds& ids, const StopOrder& order) {
  Millis grace = order.grace.value_or(0ms);
  for (const std::string& id : order.grace ? TaskIds{} : ids) {
    grace = std::max(grace, findRecipe(database, id).value_or(Recipe{}).grace);
  }
  askToStop(database, ids, order);

  Wait wait(database, ids);
  Instant deadline = now() + grace + kKillPatience + kToolPatience;
  while (!wait.running().empty()) {
    const Watcher::Events events = wait.step(deadline);
    if (!events.released.empty()) {
      deadline = std::max(deadline, now() + grace + kKillPatience + kToolPatience);
    } else if (events.timedOut) {
      throw Error(formatted(
          "Task {} was told to stop, but its end is not recorded: the store is locked or cannot be "
          "written. Its supervisor keeps trying; see {}",
          *wait.running().begin(), database.home().log()));
    }
  }
  std::vector<Task> tasks;
  tasks.reserve(ids.size());
  for (const std::string& id : ids) tasks.push_back(wait.task(id));
  return tasks;
}

}  // namespace

// A schedule's run may end just before it is marked. The stop is then for the one that follows.

void requestStop(Database& database, const TaskIds& ids, const StopOrder& order) {
  askToStop(database, ids, order);
  for (std::string id : ids) {
    for (std::string next; (next = presentRun(database, id)) != id; id = next)
      askToStop(database, {next}, order);
  }
}

std::vector<Task> stopTasks(Database& database, const TaskIds& ids, const StopOrder& order) {
  std::vector<Task> tasks = stopAndAwait(database, ids, order);
  for (Task& task : tasks) {
    for (std::string next; task.every && (next = presentRun(database, task.id)) != task.id;)
      task = stopAndAwait(database, {next}, order).front();
  }
  return tasks;
}

void stopForReplacement(Database& database, const TaskIds& ids, Claims& claims) {
  // Before the stop, so that no inbox announces the end in between.
  for (const std::string& id : ids) claims.share(id);
  const std::vector<Task> stopped = stopTasks(database, ids, {});
  Transaction transaction(database, Transaction::Durability::Unsynced);
  for (const Task& task : stopped) {
    if (task.status() == Status::Killed) markCollected(transaction, task.id);
  }
  transaction.commit();
  for (const std::string& id : ids) claims.release(id);
}

void sendSignal(Database& database, const Task& task, int number) {
  requirePidfds();
  // A bg command inside the task, paused while it held the writer lock, would freeze the store.
  std::optional<WriterLock> lock;
  if (number == SIGSTOP) lock.emplace(database.home(), now() + kToolPatience);
  signalTask(task, number);
  if (task.onSlurm && (number == SIGSTOP || number == SIGCONT)) {
    sendRequest(database.home(), task.id,
                {.kind = number == SIGSTOP ? Request::Kind::Paused : Request::Kind::Resumed});
  }
}

TaskIds shutdownTargets(Database& database, const std::string& owner) {
  TaskIds ids = runningTaskIds(database, owner);
  std::erase_if(ids, [&](const std::string& id) {
    const std::optional<Task> task = findTask(database, id);
    return !task || task->persist;
  });
  return ids;
}

}  // namespace bg
