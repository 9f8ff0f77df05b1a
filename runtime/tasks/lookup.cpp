#include "runtime/tasks/lookup.hpp"

#include <set>

#include "runtime/ipc/lifeline.hpp"
#include "runtime/tasks/lost_tasks.hpp"
#include "runtime/tasks/owner.hpp"
#include "runtime/tasks/strays.hpp"
#include "store/base/error.hpp"
#include "store/base/spelling.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/tables/task_names.hpp"

namespace bg {
namespace {

constexpr int kMostIdsListed = 20;

std::string lastOf(Database& database, const std::string& owner) {
  if (auto id = newestTaskId(database, owner, enclosingTaskId())) return *id;
  const std::string unknown = unknownIdText("last");
  const TaskIds some = idsWithPrefix(database, "b", 2);
  if (std::ranges::count(some, enclosingTaskId()) == std::ssize(some)) throw Error(unknown);
  throw Error(formatted(
      "{}. The owner '{}' has no task, and the others' are reached by ID or name. See bg-status",
      unknown, visible(owner)));
}

/// The running tasks of that name, the best first, or else one that has finished.
std::vector<NamedTask> tasksNamed(Database& database, std::string_view name, LetterCase letterCase,
                                  const std::string& owner) {
  std::vector<NamedTask> tasks = runningTasksNamed(database, name, letterCase, owner);
  TaskIds ids;
  for (const NamedTask& task : tasks) ids.push_back(task.id);
  if (!settleLosses(database, ids).tasks.empty()) {
    tasks = runningTasksNamed(database, name, letterCase, owner);
  }
  if (!tasks.empty()) return tasks;
  // Read second: a task that ends in between is then found here.
  if (auto task = finishedTaskNamed(database, name, letterCase, owner)) tasks.push_back(*task);
  return tasks;
}

void refuseDoubtfulName(std::string_view name, const std::vector<NamedTask>& tasks,
                        const std::string& owner) {
  TaskIds own;
  for (const NamedTask& task : tasks) {
    if (task.owner == owner && own.size() < kMostIdsListed) own.push_back(task.id);
  }
  if (own.empty()) {
    throw Error(
        formatted("The task named {} belongs to the owner '{}'. To act on it, give its ID: {}",
                  visible(name), visible(tasks.front().owner), tasks.front().id));
  }
  if (own.size() > 1) {
    throw Error(formatted("Several running tasks are named {}. Give an ID:\n  {}", visible(name),
                          joined(own, "\n  ")));
  }
}

}  // namespace

std::string resolveId(Database& database, std::string_view text, const std::string& owner,
                      Intent intent) {
  const std::string_view given = trimmed(text);
  const std::string prefix = lowerCase(given);
  if (prefix.empty()) throw UsageError("Task ID is required");
  if (prefix == "last") return lastOf(database, owner);
  const TaskIds ids = idsWithPrefix(database, prefix, kMostIdsListed);
  if (ids.size() == 1) return ids.front();

  std::vector<NamedTask> named = tasksNamed(database, text, LetterCase::Exact, owner);
  if (named.empty()) named = tasksNamed(database, given, LetterCase::Any, owner);
  if (!named.empty()) {
    if (intent == Intent::Change) refuseDoubtfulName(given, named, owner);
    return named.front().id;
  }
  if (ids.empty()) {
    for (const std::string& stray : strayIds(database)) {
      if (stray.starts_with(prefix)) throw Error(strayText(database.home(), stray));
    }
    throw Error(unknownIdText(visible(given)) + didYouMean(given, namesInUse(database)));
  }
  throw Error(formatted("Ambiguous task ID prefix: {}\n  {}", given, joined(ids, "\n  ")));
}

TaskIds resolveIds(Database& database, const std::vector<std::string>& texts,
                   const std::string& owner, Intent intent) {
  TaskIds ids;
  std::set<std::string> seen;
  for (const std::string& text : texts) {
    std::string id = resolveId(database, text, owner, intent);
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
  if (!task) throw Error(unknownIdText(visible(id)));
  measureOutput(database.home(), *task);
  return std::move(*task);
}

}  // namespace bg
