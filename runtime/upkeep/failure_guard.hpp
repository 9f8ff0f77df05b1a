#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <utility>

#include "store/model/task.hpp"

namespace bg {

/// Says which failures a cleaning that names no task must leave. Each is left only for a while, or
/// as the latest of its name, since for many no wait will ever come.
class FailureGuard {
 public:
  /// `cleaner` is the owner who cleans. `byCount` is for a cleaning that chooses by number, as
  /// --keep does, and so takes tasks that nobody has looked at.
  FailureGuard(std::string cleaner, bool byCount);

  /// Call for each finished task that passes the filters, newest first.
  bool spares(const Task& task);

 private:
  std::string cleaner_;
  bool byCount_;
  int64_t recentFrom_;
  std::set<std::pair<std::string, std::string>> unheardNames_;     ///< With their owners.
  std::set<std::pair<std::string, std::string>> failedSchedules_;  ///< Names, with their projects.
};

}  // namespace bg
