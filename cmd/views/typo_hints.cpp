#include "cmd/views/typo_hints.hpp"

#include <set>
#include "cmd/cli/console.hpp"
#include "runtime/lookup/listing.hpp"
#include "runtime/lookup/owner.hpp"
#include "store/base/format.hpp"
#include "store/base/quantities.hpp"
#include "store/base/spelling.hpp"
#include "store/base/text.hpp"
#include "store/tables/queues.hpp"

namespace bg {
namespace {

int countUpToTwo(Database& database, const TaskFilter& filter) {
  int count = 0;
  forEachTask(database, filter, [&](const Task&) { return ++count < 2; });
  return count;
}

}  // namespace

std::string nearQueueHint(Database& database, const std::string& queue) {
  std::vector<std::string> names;
  for (Queue& other : listQueues(database)) names.push_back(std::move(other.name));
  return didYouMean(queue, names);
}

void warnIfUnknown(Database& database, const std::optional<std::string>& queue) {
  if (!queue || queueExists(database, *queue) || countUpToTwo(database, {.queue = queue}) > 0)
    return;
  warn("There is no queue named " + visible(*queue) + nearQueueHint(database, *queue));
}

void warnIfOwnerUnknown(Database& database, const std::optional<std::string>& owner) {
  if (!owner || countUpToTwo(database, {.owner = owner}) > 0) return;
  std::vector<std::string> owners;
  for (Task& task : currentTasks(database)) owners.push_back(std::move(task.owner));
  warn("No task has the owner " + visible(*owner) + didYouMean(*owner, owners));
}

void warnIfQueueIsNew(Database& database, const Task& task) {
  if (!task.queue || countUpToTwo(database, {.queue = task.queue}) > 1) return;
  if (const std::string hint = nearQueueHint(database, *task.queue); !hint.empty()) {
    warn("This is the first task of the queue " + visible(*task.queue) + hint);
  }
}

void warnOfOthers(Database& database, std::string_view doing, const TaskFilter& filter,
                  const TaskIds& taken) {
  TaskIds others = runningTaskIds(database, std::nullopt, filter.queue, filter.place);
  std::set<std::string> passed(taken.begin(), taken.end());
  for (std::string& id : runningTaskIds(database, filter.owner, filter.queue, filter.place))
    passed.insert(std::move(id));
  std::erase_if(others, [&](const std::string& id) {
    return passed.contains(id) || id == enclosingTaskId();
  });
  const std::optional<Task> first = others.empty() ? std::nullopt : findTask(database, others[0]);
  if (!first || first->owner == filter.owner) return;
  warn(formatted("Not {} {} of other owners {}. Give IDs, or --owner {}", doing,
                 counted(std::ssize(others), "running task"),
                 filter.queue ? "in the queue " + visible(*filter.queue) : "here",
                 shellQuoted({first->owner})));
}

}  // namespace bg
