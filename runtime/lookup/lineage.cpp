#include "runtime/lookup/lineage.hpp"

#include <algorithm>

#include "runtime/lookup/lookup.hpp"
#include "runtime/lookup/schedule_runs.hpp"
#include "store/base/error.hpp"
#include "store/tables/scripted_list.hpp"
#include "store/tables/successors.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

Task successorNamed(Database& database, const std::string& successor, const std::string& id) {
  if (taskExists(database, successor)) return settleAndLoad(database, successor);
  throw Error(
      formatted("Task {0} was run again as {1}, which has been cleaned away, so its outcome is "
                "not known. To run it all again, use bg-restart {0}",
                id, successor));
}

}  // namespace

Task newestOfLine(Database& database, const std::string& id) {
  const std::string newest = lineFrom(database, id).back();
  return newest == id ? settleAndLoad(database, id) : successorNamed(database, newest, id);
}

bool hasPartOfList(const Task& task) {
  return task.itemsJson && ItemCounts::fromJson(*task.itemsJson).total < task.lineItems;
}

std::string batchWithWholeList(Database& database, const std::string& id) {
  Task batch = settleAndLoad(database, id);
  while (hasPartOfList(batch)) {
    const std::string earlier = batch.rerunOf.value_or("");
    if (!taskExists(database, earlier)) {
      throw Error(
          formatted("Cannot rerun {0}: the rest of its list was in {1}, which has been cleaned "
                    "away. Give the list again, with bg-run --rerun {0} --each FILE",
                    id, earlier));
    }
    batch = settleAndLoad(database, earlier);
  }
  return batch.id;
}

bool completedOnRerun(Database& database, const Task& task) {
  if (!task.rerunAs) return false;
  const std::optional<Task> newest = findTask(database, lineFrom(database, task.id).back());
  return newest && newest->status() == Status::Completed;
}

BatchLine joinedBatches(Database& database, const Task& batch) {
  Task newest = batch;
  while (newest.rerunAs) {
    Task next = successorNamed(database, *newest.rerunAs, batch.id);
    // It was given another list. A script's is the same list, as of a later time.
    if (!next.lineItems && !findRecipe(database, next.id).value_or(Recipe{}).listScript &&
        !awaitsList(newest, findRecipe(database, newest.id).value_or(Recipe{})))
      break;
    newest = std::move(next);
  }
  BatchLine line{.ids = {newest.id}, .running = newest.running(), .joined = true};
  Task oldest = newest;
  while (oldest.lineItems) {
    std::optional<Task> earlier = findTask(database, oldest.rerunOf.value_or(""));
    if (!earlier) break;
    oldest = std::move(*earlier);
    line.ids.push_back(oldest.id);
  }
  if (hasPartOfList(oldest)) {
    throw Error(formatted(
        "Cannot join the items of {}: its line ran some of them in {}, which has been cleaned away",
        batch.id, oldest.rerunOf.value_or("")));
  }
  std::ranges::reverse(line.ids);
  return line;
}

BatchLine batchesOf(Database& database, const Task& task, bool joined) {
  if (!task.itemsJson)
    throw Error(formatted("Task {} is not a batch, so it has no items", task.id));
  const Task run = task.every ? settleAndLoad(database, lastStartedRun(database, task.id)) : task;
  return joined ? joinedBatches(database, run) : BatchLine::of(run);
}

Item requireItem(Database& database, const BatchLine& batches, int64_t number) {
  std::optional<Item> found;
  forEachItem(database, batches, {.after = number - 1}, [&](const Item& item) {
    if (item.number == number) found = item;
    return false;
  });
  if (found) return std::move(*found);
  const bool isPart = !batches.joined && hasPartOfList(settleAndLoad(database, batches.ids.back()));
  throw Error(formatted("Batch {} has no item {}{}", batches.ids.back(), number,
                        isPart ? ". It was resumed, so add --joined" : ""));
}

}  // namespace bg
