#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

// Finding tasks by their names. A lost task still counts as running here.

namespace bg {

enum class LetterCase { Exact, Any };

struct NamedTask {
  std::string id;
  std::string owner;
};

/// Those of `owner` first, and then the newest first.
std::vector<NamedTask> runningTasksNamed(Database& database, std::string_view name,
                                         LetterCase letterCase, std::string_view owner);

/// The newest of `owner`, or else of anyone.
std::optional<NamedTask> finishedTaskNamed(Database& database, std::string_view name,
                                           LetterCase letterCase, std::string_view owner);

/// The distinct names of the running tasks, and then of those that ended last.
std::vector<std::string> namesInUse(Database& database);

}  // namespace bg
