#include "runtime/lookup/upstream.hpp"

#include <utility>

#include "runtime/lookup/lookup.hpp"
#include "store/base/strings.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {

std::vector<Need> statedNeeds(const Task& task) {
  std::vector<Need> needs;
  const auto add = [&needs](std::string_view jsonArrayOfIds, Until until) {
    for (const std::string_view piece : split(jsonArrayOfIds, '"')) {
      if (isTaskId(piece)) needs.push_back({std::string(piece), until});
    }
  };
  add(task.afterJson, Until::Completed);
  add(task.afterReadyJson, Until::Ready);
  add(task.afterEndJson, Until::Ended);
  return needs;
}

void UpstreamWalk::add(const Task& task) {
  if (!visited_.insert(task.id).second) return;
  visit_(task);
  for (Need& need : statedNeeds(task)) needed_.push_back(std::move(need.task));
}

void UpstreamWalk::finish() {
  while (!needed_.empty()) {
    for (const std::string& id : std::exchange(needed_, {})) {
      if (visited_.contains(id)) continue;
      if (const std::optional<Task> task = findTask(database_, id))
        add(task->running() ? settleAndLoad(database_, id) : *task);
    }
  }
}

}  // namespace bg
