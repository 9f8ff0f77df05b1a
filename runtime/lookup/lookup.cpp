#include "runtime/lookup/lookup.hpp"

#include "runtime/ipc/lifeline.hpp"
#include "runtime/lookup/owner.hpp"
#include "runtime/recovery/lost_tasks.hpp"
#include "runtime/recovery/revival.hpp"
#include "runtime/recovery/strays.hpp"
#include "store/base/error.hpp"
#include "store/base/spelling.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/tables/task_names.hpp"

namespace bg {
namespace {

constexpr int kMostIdsListed = 20;

NamedTasks lastOf(Database& database, const NameQuery& query) {
  if (auto last = nearestLastTask(database, query, enclosingTaskId())) return *last;
  const std::string unknown = unknownIdText("last");
  const TaskIds some = idsWithPrefix(database, "b", 2);
  if (std::ranges::count(some, enclosingTaskId()) == std::ssize(some)) throw Error(unknown);
  throw Error(formatted(
      "{}. The owner '{}' has no task, and the others' are reached by ID or name. See bg-status",
      unknown, visible(query.owner)));
}

std::optional<NamedTasks> tasksNamed(Database& database, const NameQuery& query) {
  std::optional<NamedTasks> named = nearestTasksNamed(database, query);
  // One that turns out to be lost no longer comes before those that have finished.
  if (!named || settleLosses(database, named->ids).tasks.empty()) return named;
  return nearestTasksNamed(database, query);
}

/// `prefixed` are the IDs that start with the name.
MeantTask chooseNamed(Database& database, const NameQuery& query, NamedTasks named,
                      TaskIds prefixed, Intent intent) {
  const std::string_view name = trimmed(query.name);
  MeantTask meant{named.ids.front()};
  if (named.ring >= Ring::Others) {
    const std::string whose = whoseAndWhere(settleAndLoad(database, meant.id), query.owner);
    std::erase(prefixed, meant.id);
    if (!prefixed.empty()) {
      throw Error(
          formatted("Ambiguous task: {} starts the ID {}, and is the name of {}. Give a full ID",
                    visible(name), prefixed.front(), whose));
    }
    if (intent == Intent::Change || (intent == Intent::Wait && named.ring == Ring::Elsewhere)) {
      throw Error(
          formatted("You have no task {}here. There is {}. If you mean that one, give its ID",
                    lowerCase(name) == "last" ? "" : formatted("named {} ", visible(name)), whose));
    }
    meant.remark = formatted("{} is {}", visible(name), whose);
  }
  if (intent != Intent::Look && named.ids.size() > 1) {
    named.ids.resize(std::min<size_t>(named.ids.size(), kMostIdsListed));
    throw Error(formatted("Several running tasks are named {}. Give an ID:\n  {}", visible(name),
                          joined(named.ids, "\n  ")));
  }
  return meant;
}

}  // namespace

std::string whoseAndWhere(const Task& task, const std::string& owner) {
  const std::string place = visible(task.origin.project.value_or(task.cwd));
  if (task.owner == owner) return formatted("{}, in another project, {}", task.id, place);
  return formatted("{}, of the owner '{}', in {}", task.id, visible(task.owner), place);
}

MeantTask findMeantTask(Database& database, std::string_view text, const Requester& requester,
                        Intent intent) {
  const std::string_view given = trimmed(text);
  const std::string prefix = lowerCase(given);
  if (prefix.empty()) throw UsageError("Task ID is required");
  const TaskIds ids = idsWithPrefix(database, prefix, kMostIdsListed);
  if (isTaskId(prefix) && !ids.empty()) return {prefix};

  NameQuery query{.name = std::string(text),
                  .owner = requester.owner,
                  .project = Origin::of(requester.directory).project};
  if (prefix == "last") return chooseNamed(database, query, lastOf(database, query), {}, intent);
  std::optional<NamedTasks> named = tasksNamed(database, query);
  if (!named) {
    query.name = given;
    query.letterCase = LetterCase::Any;
    named = tasksNamed(database, query);
  }
  if (named) return chooseNamed(database, query, std::move(*named), ids, intent);

  if (ids.size() == 1) return {ids.front()};
  if (!ids.empty())
    throw Error(formatted("Ambiguous task ID prefix: {}\n  {}", given, joined(ids, "\n  ")));
  for (const std::string& stray : strayIds(database)) {
    if (stray.starts_with(prefix)) throw Error(strayText(database.home(), stray));
  }
  throw Error(unknownIdText(visible(given)) + didYouMean(given, namesInUse(database)));
}

Task settleAndLoad(Database& database, const std::string& id) {
  std::optional<Task> task = findTask(database, id);
  if (task && task->running() && !isSupervised(database.home(), id)) {
    Losses losses = settleLosses(database, {id});
    task = losses.tasks.empty() ? findTask(database, id) : std::move(losses.tasks.front());
  }
  if (!task) throw Error(unknownIdText(visible(id)));
  if (task->durable && !task->running()) sweepSurroundings(database, {id});
  measureOutput(database.home(), *task);
  return std::move(*task);
}

}  // namespace bg
