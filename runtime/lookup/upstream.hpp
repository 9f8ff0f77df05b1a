#pragma once

#include <functional>
#include <string>
#include <unordered_set>
#include <vector>

#include "store/model/recipe.hpp"
#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

namespace bg {

/// All that a task was told to wait for, met or not. Some of it may have been cleaned away.
std::vector<Need> statedNeeds(const Task& task);

/// Visits some tasks and then all that they need, directly or not, each once.
class UpstreamWalk {
 public:
  UpstreamWalk(Database& database, std::function<void(const Task&)> visit)
      : database_(database), visit_(std::move(visit)) {}

  void add(const Task& task);

  /// Visits the needed tasks, as they really are, and passes over those that are cleaned away.
  void finish();

 private:
  Database& database_;
  std::function<void(const Task&)> visit_;
  std::unordered_set<std::string> visited_;
  TaskIds needed_;
};

}  // namespace bg
