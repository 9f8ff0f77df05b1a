#include "cmd/project/file_checks.hpp"

#include <algorithm>
#include <map>

#include "runtime/launch/validate.hpp"
#include "store/base/spelling.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/model/task.hpp"

namespace bg {
namespace {

using TaskIndexes = std::map<std::string, size_t>;

std::vector<std::string> keysOf(const auto& map) {
  std::vector<std::string> keys;
  keys.reserve(map.size());
  for (const auto& entry : map) keys.push_back(entry.first);
  return keys;
}

/// Every command must be able to reach the task by its name.
void checkTaskName(const ProjectFile& file, const FileTask& task) {
  const std::string& name = task.name;
  if (!name.empty() && name == trimmed(name) && name == visible(name) && !name.starts_with('-') &&
      name != "last" && !isTaskId(name))
    return;
  throw FileError(
      file.path, task.line,
      formatted("'{}' cannot name a task, since commands would take it for something else",
                visible(name)));
}

void checkRecipe(const ProjectFile& file, const FileTask& task) {
  try {
    validate(task.recipe);
    for (const GivenOptions::Use& use : task.options.uses()) {
      if (!std::holds_alternative<std::monostate>(use.option->member)) continue;
      checkCompany(*use.option,
                   [&](const TaskOption& other) { return task.options.has(other.name()); });
    }
  } catch (const UsageError& error) {
    throw FileError(file.path, task.line, formatted("{}: {}", visible(task.name), error.what()));
  }
}

void checkNeed(const ProjectFile& file, const TaskIndexes& indexes,
               const FileTask::NamedNeed& need) {
  const auto refuse = [&](const std::string& cause) {
    throw FileError(file.path, need.line, cause);
  };
  const std::string name = visible(need.name);
  if (!indexes.contains(need.name))
    refuse(formatted("There is no task '{}'{}", name, didYouMean(need.name, keysOf(indexes))));
  const Recipe& needed = file.tasks[indexes.at(need.name)].recipe;
  if (need.until == Until::Ready && !needed.tellsReadiness()) {
    refuse(formatted(
        "{} never says that it is ready. Give it port, ready or ready-cmd, or use after", name));
  }
  if (need.until == Until::Completed &&
      (needed.restart == Restart::Always || !needed.watched.empty()))
    refuse(formatted("{} starts again and again, and so never completes. Use after-ready", name));
}

/// A mistyped one would be empty in a script, and the program would fall back on its usual port.
void checkPortVariables(const ProjectFile& file, const FileTask& task,
                        const std::map<std::string, std::string>& variables) {
  for (const GivenOptions::Use& use : task.options.uses()) {
    const std::string& text = use.text;
    for (size_t at = 0; (at = text.find(kPortVariablePrefix, at + 1)) != std::string::npos;) {
      if (text[at - 1] != '$' && !text.substr(0, at).ends_with("${")) continue;
      const auto end = std::find_if(
          text.begin() + std::ptrdiff_t(at), text.end(),
          [](unsigned char letter) { return letter != '_' && std::isalnum(letter) == 0; });
      const std::string variable(text.begin() + std::ptrdiff_t(at), end);
      const bool hasDefault =
          end != text.end() && (*end == ':' || *end == '-') && text[at - 1] == '{';
      if (variables.contains(variable) || hasDefault) continue;
      throw FileError(
          file.path, task.line,
          formatted("{} uses ${}, but no task of that name has a port{}", visible(task.name),
                    variable, didYouMean(variable, keysOf(variables))));
    }
  }
}

/// Depth first, with a stack of its own, since a chain may be as long as the file.
std::vector<size_t> orderOfNeeds(const ProjectFile& file, const TaskIndexes& indexes) {
  enum class Mark { Unseen, Open, Placed };
  struct Step {
    size_t task;
    size_t nextNeed = 0;
  };
  std::vector<Mark> marks(file.tasks.size(), Mark::Unseen);
  std::vector<size_t> order;
  std::vector<Step> path;
  for (size_t first = 0; first < marks.size(); ++first) {
    if (marks[first] == Mark::Unseen) path.push_back({first});
    while (!path.empty()) {
      const size_t index = path.back().task;
      marks[index] = Mark::Open;
      if (path.back().nextNeed == file.tasks[index].needs.size()) {
        marks[index] = Mark::Placed;
        order.push_back(index);
        path.pop_back();
        continue;
      }
      const FileTask::NamedNeed& need = file.tasks[index].needs[path.back().nextNeed++];
      const size_t needed = indexes.at(need.name);
      if (marks[needed] == Mark::Unseen) path.push_back({needed});
      if (marks[needed] != Mark::Open) continue;
      std::string cycle;
      for (auto step = std::ranges::find(path, needed, &Step::task); step != path.end(); ++step)
        cycle += visible(file.tasks[step->task].name) + " -> ";
      throw FileError(
          file.path, need.line,
          formatted("These tasks wait for each other in a cycle: {}{}", cycle, visible(need.name)));
    }
  }
  return order;
}

}  // namespace

void checkAndOrder(ProjectFile& file) {
  if (std::ssize(file.tasks) > kMaxRunningTasks)
    throw FileError(file.path, file.tasks[kMaxRunningTasks].line, "The limit is 10,000 tasks");
  TaskIndexes indexes;
  std::map<std::string, std::string> variables;
  for (const FileTask& task : file.tasks) {
    checkTaskName(file, task);
    if (!indexes.emplace(task.name, indexes.size()).second)
      throw FileError(file.path, task.line,
                      formatted("There is a task {} already", visible(task.name)));
    if (!task.recipe.port) continue;
    if (const auto [other, added] = variables.emplace(portVariable(task.name), task.name); !added) {
      throw FileError(file.path, task.line,
                      formatted("The ports of {} and {} would both be ${}. Rename one",
                                visible(other->second), visible(task.name), other->first));
    }
  }
  for (FileTask& task : file.tasks) {
    for (const FileTask::NamedNeed& need : task.needs) {
      checkNeed(file, indexes, need);
      task.recipe.needs.push_back({need.name, need.until});
    }
    checkRecipe(file, task);
    checkPortVariables(file, task, variables);
  }
  std::vector<FileTask> ordered;
  ordered.reserve(file.tasks.size());
  for (const size_t index : orderOfNeeds(file, indexes))
    ordered.push_back(std::move(file.tasks[index]));
  file.tasks = std::move(ordered);
}

}  // namespace bg
