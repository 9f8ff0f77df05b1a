#include "runtime/tasks/lookup.hpp"

#include <map>
#include <set>

#include "runtime/ipc/lifeline.hpp"
#include "runtime/process/process.hpp"
#include "runtime/tasks/lost_tasks.hpp"
#include "runtime/tasks/owner.hpp"
#include "store/base/error.hpp"
#include "store/base/text.hpp"
#include "store/tables/dependencies.hpp"
#include "store/tables/queues.hpp"

namespace bg {
namespace {

constexpr int kMostIdsListed = 20;
constexpr int kRecentTasks = 20;

Error unknownId(std::string_view text) {
  return Error{unknownIdText(visible(text))};
}

/// Settles the losses among `ids`, and returns the tasks that the busy store still calls running.
std::map<std::string, Task> unrecordedLosses(Database& database, const TaskIds& ids) {
  Losses losses = settleLosses(database, ids);
  std::map<std::string, Task> byId;
  if (losses.unrecorded) {
    for (Task& task : losses.tasks) byId[task.id] = task;
  }
  return byId;
}

void bringUpToDate(Task& task, const Home& home, const std::map<std::string, Task>& lost) {
  if (const auto found = lost.find(task.id); found != lost.end() && task.running()) {
    task = found->second;
  }
  measureOutput(home, task);
}

}  // namespace

std::string resolveId(Database& database, std::string_view text, const std::string& owner) {
  const std::string_view given = trimmed(text);
  const std::string prefix = lowerCase(given);
  if (prefix.empty()) throw UsageError("Task ID is required");
  if (prefix == "last") {
    if (auto id = newestTaskId(database, owner, enclosingTaskId())) return *id;
    throw unknownId(given);
  }
  TaskIds ids = idsWithPrefix(database, prefix, kMostIdsListed);
  if (ids.empty()) throw unknownId(given);
  if (ids.size() > 1) {
    throw Error(formatted("Ambiguous task ID prefix: {}\n  {}", given, joined(ids, "\n  ")));
  }
  return ids.front();
}

TaskIds resolveIds(Database& database, const std::vector<std::string>& texts,
                   const std::string& owner) {
  TaskIds ids;
  std::set<std::string> seen;
  for (const std::string& text : texts) {
    std::string id = resolveId(database, text, owner);
    if (seen.insert(id).second) ids.push_back(std::move(id));
  }
  return ids;
}

Task lookUp(Database& database, const std::string& id) {
  std::optional<Task> task = findTask(database, id);
  if (task && task->running() && !isSupervised(database.home(), id)) {
    Losses losses = settleLosses(database, {id});
    task = losses.tasks.empty() ? findTask(database, id) : std::move(losses.tasks.front());
  }
  if (!task) throw unknownId(id);
  measureOutput(database.home(), *task);
  return std::move(*task);
}

std::vector<Task> currentTasks(Database& database, const std::optional<std::string>& owner) {
  const auto lost = unrecordedLosses(database, runningTaskIds(database, owner));
  // Running ones first: a task that ends between the two reads is then in both, not in neither.
  const TaskIds running = runningTaskIds(database, owner);
  TaskIds ids(running.rbegin(), running.rend());
  for (std::string& id : lastFinishedIds(database, owner, kRecentTasks)) {
    if (std::find(running.begin(), running.end(), id) == running.end())
      ids.push_back(std::move(id));
  }
  std::vector<Task> tasks;
  tasks.reserve(ids.size());
  for (const std::string& id : ids) {
    if (std::optional<Task> task = findTask(database, id)) {
      bringUpToDate(tasks.emplace_back(std::move(*task)), database.home(), lost);
    }
  }
  return tasks;
}

void forEachMatch(Database& database, const TaskFilter& filter,
                  const std::function<bool(const Task&)>& visit) {
  const auto lost =
      unrecordedLosses(database, runningTaskIds(database, filter.owner, filter.queue));
  const std::vector<Status>& wanted = filter.statuses;
  TaskFilter stored = filter;
  if (!lost.empty()) stored.statuses.clear();
  forEachTask(database, stored, [&](Task& task) {
    bringUpToDate(task, database.home(), lost);
    const bool matches =
        wanted.empty() || std::find(wanted.begin(), wanted.end(), task.status()) != wanted.end();
    return !matches || visit(task);
  });
}

bool isPaused(const Task& task) {
  if (task.phase != Phase::Active || !task.placement.pid) return false;
  const std::optional<Process> command = findProcess(*task.placement.pid);
  return command && command->stopped && command->parent == task.supervisor.pid;
}

std::string waitingFor(Database& database, const Task& task) {
  constexpr size_t kMostNamed = 2;
  if (task.attempt > 0) {
    if (task.onSlurm && !task.placement.slurmNode) return "pending in Slurm";
    return formatted("retry after attempt {}", task.attempt);
  }
  std::vector<std::string> causes;
  if (TaskIds needed = openDependencies(database, task.id, kMostNamed + 1); !needed.empty()) {
    if (needed.size() > kMostNamed) needed.back() = "…";
    causes.push_back("after " + joined(needed, " "));
  }
  if (const int64_t left = task.notBefore.value_or(0) - unixMillis(); left > 0) {
    causes.push_back(formatted("delay, {} left", durationText(Millis(left))));
  }
  if (task.queue) {
    causes.push_back(formatted("queue {}{}", visible(*task.queue),
                               isPaused(database, *task.queue) ? " (paused)" : ""));
  }
  return causes.empty() ? "about to start" : joined(causes, ", ");
}

}  // namespace bg
