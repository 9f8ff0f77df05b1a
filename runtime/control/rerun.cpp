#include "runtime/control/rerun.hpp"

#include <unistd.h>

#include <algorithm>
#include <functional>
#include <set>

#include "runtime/launch/item_sources.hpp"
#include "runtime/lookup/lineage.hpp"
#include "runtime/lookup/lookup.hpp"
#include "runtime/lookup/owner.hpp"
#include "store/base/error.hpp"
#include "store/model/piped_input.hpp"
#include "store/tables/scripted_list.hpp"
#include "store/tables/successors.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

void dropSchedule(Recipe& recipe) {
  recipe.every.reset();
  recipe.timeZone.reset();
}

void followDependencies(Database& database, const Task& earlier, Recipe& recipe) {
  for (Need& need : recipe.needs) {
    // A task may wait for its own predecessor, and its rerun must not wait for the task itself.
    const TaskIds line = lineFrom(database, need.task);
    if (std::ranges::count(line, earlier.id) == 0) need.task = line.back();
  }
  std::erase_if(recipe.needs, [&](const Need& need) {
    const bool wasMet = earlier.attempt > 0 || need.until == Until::Ended;
    return wasMet && !taskExists(database, need.task);
  });
}

}  // namespace

LaunchRequest rerunRequest(Database& database, const std::string& id) {
  const Task earlier = settleAndLoad(database, id);
  LaunchRequest request{.recipe = findRecipe(database, id).value_or(Recipe{}),
                        .origin = earlier.origin,
                        .rerunOf = id,
                        .storedInput = database.home().input(id)};
  Recipe& recipe = request.recipe;
  request.owner = currentOwner(recipe.owner);
  if (recipe.at <= unixMillis() || recipe.every) recipe.at.reset();
  // Only the run at which a schedule was stopped stands for all of it.
  if (earlier.status() != Status::Killed) dropSchedule(recipe);
  if (recipe.input == Recipe::kPipedInput && !needsItsPipe(database.home(), id, recipe))
    recipe.input.reset();
  if (recipe.listScript) {
    request.items = noItemsYet();
  } else if (earlier.itemsJson) {
    // Looked for only when it is read, since a resumption or a new list does without it.
    request.items = [id, list = ItemSource()](Database& store) mutable {
      if (!list) list = itemsOfBatch(batchWithWholeList(store, id));
      return list(store);
    };
    request.lineItems = earlier.lineItems.value_or(ItemCounts::fromJson(*earlier.itemsJson).total);
  }
  followDependencies(database, earlier, recipe);
  return request;
}

void checkRerun(Database& database, const LaunchRequest& request) {
  const std::string id = request.rerunOf.value_or("");
  const Recipe& recipe = request.recipe;
  for (const Need& need : recipe.needs) {
    if (taskExists(database, need.task)) continue;
    throw Error(formatted(
        "Cannot rerun {0}: it never started, and its dependency {1} has been cleaned away. Give "
        "bg-run --rerun {0} new ones with --after ID, or use --no-after",
        id, need.task));
  }
  const bool piped = recipe.input == Recipe::kPipedInput && request.redirectedInput < 0;
  if (piped ||
      (recipe.input == Recipe::kStoredInput && access(request.storedInput.c_str(), F_OK) != 0)) {
    throw Error(
        formatted("Cannot rerun {0}: its input is gone, {1}. Give it again, with bg-run --rerun "
                  "{0} --stdin -",
                  id, piped ? "since it was a pipe" : "as a durable task's is at its end"));
  }
}

Reruns::Reruns(Database& database, const TaskIds& oldestFirst, Kind kind)
    : database_(database), kind_(kind) {
  std::set<std::string> chosen(oldestFirst.begin(), oldestFirst.end());
  std::set<std::string> seen;
  // Depth first, since an edit can make a task wait for a newer one.
  const std::function<void(const std::string&)> add = [&](const std::string& id) {
    if (!seen.insert(id).second) return;
    const LaunchRequest request = rerunRequest(database, id);
    checkRerun(database, request);
    for (const auto& [needed, until] : request.recipe.needs) {
      // Any end will do for --after-end, so a failure there is not in the way.
      const bool redoesFailures = kind == Kind::Resumed && until != Until::Ended;
      const Status status = settleAndLoad(database, needed).status();
      const bool failed = status == Status::Failed || status == Status::Killed;
      if (chosen.contains(needed) || (redoesFailures && failed)) add(needed);
    }
    order_.push_back(id);
  };
  std::ranges::for_each(oldestFirst, add);
}

LaunchRequest Reruns::request(const std::string& id) {
  LaunchRequest request = rerunRequest(database_, id);
  request.onlyAsFirstRerun = kind_ != Kind::Named;
  if (kind_ != Kind::Named) dropSchedule(request.recipe);
  for (Need& need : request.recipe.needs) {
    if (const auto holder = keyHolders_.find(need.task); holder != keyHolders_.end())
      need.task = holder->second;
  }
  if (kind_ != Kind::Resumed) return request;
  const Task earlier = settleAndLoad(database_, id);
  request.owner = earlier.owner;
  request.recipe.jobs = earlier.jobs;
  request.recipe.delay = 0ms;
  request.recipe.at.reset();
  if (earlier.itemsJson && !awaitsList(earlier, request.recipe)) {
    request.items = itemsOfBatch(id, {.statuses = {"waiting", "running", "failed", "killed"}});
    request.lineItems = earlier.lineItems.value_or(ItemCounts::fromJson(*earlier.itemsJson).total);
  }
  return request;
}

Launch Reruns::launch(const LaunchRequest& request) {
  Launch launch = launchTask(database_.home(), request);
  if (launch.instead == Launch::Instead::KeyHolder)
    keyHolders_[request.rerunOf.value_or("")] = launch.id;
  return launch;
}

}  // namespace bg
