#include "runtime/lookup/listing.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "runtime/recovery/lost_tasks.hpp"
#include "runtime/recovery/revival.hpp"
#include "store/tables/schedules.hpp"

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

/// Of a schedule only the newest run, so that a frequent one leaves room for other tasks.
std::vector<Task> recentTasks(Database& database, const std::optional<std::string>& owner,
                              const std::optional<std::string>& place) {
  std::vector<Task> tasks;
  std::set<std::pair<std::string, std::optional<std::string>>> schedules;
  const TaskIds newest = lastFinishedIds(database, owner, place, kRecentTasks);
  for (const std::string& id : newest) {
    std::optional<Task> task = findTask(database, id);
    if (task && (!task->every || schedules.emplace(task->name, task->origin.directory).second))
      tasks.push_back(std::move(*task));
  }
  if (schedules.empty() || std::ssize(newest) < kRecentTasks) return tasks;
  for (const std::string& id : lastFinishedSingleIds(database, owner, place, kRecentTasks)) {
    if (std::ssize(tasks) == kRecentTasks || std::ranges::count(newest, id) > 0) continue;
    if (std::optional<Task> task = findTask(database, id)) tasks.push_back(std::move(*task));
  }
  return tasks;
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
  std::vector<Task> recent = recentTasks(database, owner, place);
  std::vector<Task> tasks;
  tasks.reserve(running.size() + recent.size());
  for (auto id = running.rbegin(); id != running.rend(); ++id) {
    if (std::optional<Task> task = findTask(database, *id)) tasks.push_back(std::move(*task));
  }
  for (Task& task : recent) {
    if (std::ranges::count(running, task.id) == 0) tasks.push_back(std::move(task));
  }
  for (Task& task : tasks) bringUpToDate(task, database.home(), lost);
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
