#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "store/tables/task_queries.hpp"

// Lists of tasks as they really are: a lost task is settled when it is met, and a running task's
// output is measured.

namespace bg {

/// Every running task, newest first, and then the 20 that ended last.
std::vector<Task> currentTasks(Database& database, const std::optional<std::string>& owner = {},
                               const std::optional<std::string>& place = {});

/// Visits the matching tasks, newest first, until `visit` returns false.
void forEachMatch(Database& database, const TaskFilter& filter,
                  const std::function<bool(const Task&)>& visit);

}  // namespace bg
