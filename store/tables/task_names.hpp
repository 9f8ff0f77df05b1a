#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

// Finding tasks by their names. A lost task still counts as running here.

namespace bg {

enum class LetterCase { Exact, Any };

/// How near a task is to whoever names it. The nearest ring that has the name decides.
enum class Ring {
  Mine,          ///< The owner's, and those that bg-up has started, in this project.
  MineAnywhere,  ///< The owner's that have no project; from outside any project, all of the
                 ///< owner's.
  Others,        ///< Other owners', in this project or in none.
  Elsewhere
};

struct NameQuery {
  std::string name;
  LetterCase letterCase = LetterCase::Exact;
  std::string owner;
  std::optional<std::string> project;
};

struct NamedTasks {
  Ring ring;
  TaskIds ids;  ///< Those that run, the newest first; or else the newest that has finished.
};

/// The tasks of the nearest ring that has the name.
std::optional<NamedTasks> nearestTasksNamed(Database& database, const NameQuery& query);

/// The owner's newest task in the nearest ring that has one, passing over `runningExcept` while
/// that one runs. The query's name plays no part.
std::optional<NamedTasks> nearestLastTask(Database& database, const NameQuery& query,
                                          std::string_view runningExcept);

/// The running tasks of a TaskFilter::place that are the owner's or that bg-up has started, oldest
/// first.
TaskIds runningOwnOrShared(Database& database, std::string_view owner, std::string_view place,
                           const std::optional<std::string>& queue = {});

/// The distinct names of the running tasks, and then of those that ended last.
std::vector<std::string> namesInUse(Database& database);

}  // namespace bg
