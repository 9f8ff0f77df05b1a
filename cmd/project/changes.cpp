#include "cmd/project/changes.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "cmd/project/project_file.hpp"
#include "runtime/launch/describe_task.hpp"
#include "runtime/launch/first_run.hpp"
#include "runtime/process/task_variables.hpp"
#include "store/model/task_options.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

std::map<std::string, std::string> takePortVariables(Recipe& recipe) {
  std::map<std::string, std::string> ports;
  std::erase_if(recipe.env, [&](const std::string& entry) {
    return entry.starts_with(kPortVariablePrefix) &&
           ports.emplace(entry.substr(0, entry.find('=')), entry).second;
  });
  std::ranges::sort(recipe.env);
  return ports;
}

/// A need that has been cleaned away was met, and may have had any name.
bool needsDiffer(Database& database, const Recipe& stored, const Recipe& described) {
  std::vector<Need> left;
  for (const Need& need : described.needs) {
    if (std::ranges::count(left, need) == 0) left.push_back(need);
  }
  size_t unknown = 0;
  for (const Need& need : stored.needs) {
    const std::optional<Task> needed = findTask(database, need.task);
    if (!needed) ++unknown;
    if (needed && std::erase(left, Need{needed->name, need.until}) == 0) return true;
  }
  return left.size() > unknown;
}

}  // namespace

std::string changeOf(Database& database, const Task& task, Recipe described) {
  // These tell who started it and how, or what its list held, and not what runs.
  constexpr auto kBeside =
      std::to_array<std::string_view>({"", "project-file", "hide-script", "owner", "param"});
  Recipe stored = findRecipe(database, task.id).value_or(Recipe{});
  takeQueueChange(described);
  if (stored.onComplete == "" && !described.onComplete) stored.onComplete.reset();
  // The same words mean another time on another day.
  if (task.attempt > 0 || stored.every) stored.at = described.at;
  if (stored.every) stored.delay = described.delay;
  completeSchedule(described);

  // A port that only one of the two has is that of a task which was added or removed. Whoever uses
  // it has changed with that.
  const auto oldPorts = takePortVariables(stored);
  const auto ports = takePortVariables(described);
  for (const TaskOption& option : taskOptions()) {
    if (std::ranges::count(kBeside, option.key) > 0 || std::holds_alternative<Until>(option.member))
      continue;
    if (!option.differs(stored, described)) continue;
    return formatted("{} has changed", option.key == "arg"     ? "run"
                                       : option.name().empty() ? "an option"
                                                               : option.name());
  }
  for (const auto& [variable, entry] : ports) {
    if (oldPorts.contains(variable) && oldPorts.at(variable) != entry)
      return formatted("${} has changed", variable);
  }
  if (needsDiffer(database, stored, described)) return "what it needs has changed";
  if (task.running() && envFilesHaveChanged(database.home(), task.id, stored))
    return "an env file has changed";
  return "";
}

}  // namespace bg
