#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cmd/project/project_file.hpp"
#include "runtime/launch/launch.hpp"

// What bg-up has to do, from the file and from what runs. Planning changes no task.

namespace bg {

using PortsByName = std::map<std::string, int>;

struct UpOrder {
  std::vector<std::string> names;  ///< Empty for all that nothing needs, and that are not manual.
  std::string owner;
  bool takesOver = false;  ///< What it replaces becomes the owner's too.
  bool toTheEnd = false;   ///< As --wait.
  bool dryRun = false;
  bool forAgent = false;
};

struct PlannedTask {
  enum class Action {
    Keep,  ///< It runs as described.
    Skip,  ///< A step that nothing has a need for now.
    Start,
    Replace
  };

  const FileTask* described = nullptr;
  bool isGoal = false;  ///< It was asked for, and is not merely needed.
  Action action = Action::Skip;
  std::string change;        ///< Why it is replaced.
  std::optional<Task> task;  ///< The one that runs, or else the last, if there is any.
  TaskIds outdated;          ///< What runs under its name, and is to be stopped.
  LaunchRequest request;     ///< If it starts. Its needs are names.

  [[nodiscard]] const std::string& name() const { return described->name; }
  [[nodiscard]] bool starts() const { return action == Action::Start || action == Action::Replace; }
};

struct Plan {
  std::vector<PlannedTask> tasks;  ///< None before one that it needs.
  PortsByName ports;
  std::vector<std::string> dropped;  ///< Started from this file, running, and no longer in it.

  [[nodiscard]] bool startsAny() const;
};

/// The tasks that run in the place, oldest first. It settles those that are lost.
std::vector<Task> runningIn(Database& database, const std::string& place);

/// `file` must outlive the plan. Throws Error if a task could not be launched, or if one that runs
/// under its name is not the caller's to replace.
Plan makePlan(Database& database, const ProjectFile& file, const UpOrder& order, PortsByName ports);

}  // namespace bg
