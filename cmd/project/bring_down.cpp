#include "cmd/project/bring_down.hpp"

#include <algorithm>

#include "runtime/control/stop.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {

void NeedsByName::link(const std::string& dependent, const std::string& needed) {
  needs_[dependent].insert(needed);
  dependents_[needed].insert(dependent);
}

void NeedsByName::add(const ProjectFile& file) {
  for (const FileTask& task : file.tasks) {
    for (const FileTask::NamedNeed& need : task.needs) link(task.name, need.name);
  }
}

void NeedsByName::add(Database& database, const std::vector<Task>& tasks) {
  std::map<std::string, std::string> names;
  TaskIds left;
  for (const Task& task : tasks) names[left.emplace_back(task.id)] = task.name;
  while (!left.empty()) {
    const std::string id = std::move(left.back());
    left.pop_back();
    for (const Need& need : findRecipe(database, id).value_or(Recipe{}).needs) {
      if (!names.contains(need.task)) {
        const std::optional<Task> needed = findTask(database, need.task);
        if (!needed) continue;
        names[left.emplace_back(need.task)] = needed->name;
      }
      link(names.at(id), names.at(need.task));
    }
  }
}

std::set<std::string> NeedsByName::reach(const Edges& edges, const std::set<std::string>& from) {
  std::set<std::string> reached;
  for (std::vector<std::string> left(from.begin(), from.end()); !left.empty();) {
    const auto found = edges.find(left.back());
    left.pop_back();
    if (found == edges.end()) continue;
    for (const std::string& name : found->second) {
      if (reached.insert(name).second) left.push_back(name);
    }
  }
  return reached;
}

std::vector<Task> stopDependentsFirst(Database& database, std::vector<Task> tasks,
                                      const NeedsByName& needs, Claims& claims) {
  std::vector<Task> stopped;
  while (!tasks.empty()) {
    std::set<std::string> names;
    for (const Task& task : tasks) {
      if (task.attempt > 0) names.insert(task.name);
    }
    // What has not started goes at once, before it can. It serves nobody yet.
    const std::set<std::string> needed = needs.behind(names);
    auto turn = std::stable_partition(tasks.begin(), tasks.end(), [&](const Task& task) {
      return task.attempt > 0 && needed.contains(task.name);
    });
    // The file and the rows may together make a cycle.
    if (turn == tasks.end()) turn = tasks.begin();
    TaskIds ids;
    for (auto task = turn; task != tasks.end(); ++task) ids.push_back(task->id);
    tasks.erase(turn, tasks.end());
    stopForReplacement(database, ids, claims);
    for (const std::string& id : ids) {
      if (std::optional<Task> task = findTask(database, id)) stopped.push_back(std::move(*task));
    }
  }
  return stopped;
}

}  // namespace bg
