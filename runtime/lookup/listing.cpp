#include "runtime/lookup/listing.hpp"

#include <map>

#include "runtime/recovery/lost_tasks.hpp"
#include "runtime/recovery/revival.hpp"

namespace bg {
namespace {

constexpr int kRecentTasks = 20;

/// Settles the losses among `ids`, and returns the tasks that the busy store still calls running.
std::map<std::string, Task> unrecordedLosses(Database& database, const TaskIds& ids) {
  Losses losses = settleLosses(database, ids);
  sweepSurroundings(database);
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

std::vector<Task> currentTasks(Database& database, const std::optional<std::string>& owner,
                               const std::optional<std::string>& place) {
  const auto lost = unrecordedLosses(database, runningTaskIds(database, owner));
  // Running ones first: a task that ends between the two reads is then in both, not in neither.
  const TaskIds running = runningTaskIds(database, owner, std::nullopt, place);
  TaskIds ids(running.rbegin(), running.rend());
  for (std::string& id : lastFinishedIds(database, owner, place, kRecentTasks)) {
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

}  // namespace bg
