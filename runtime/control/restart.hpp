#pragma once

#include <string_view>

#include "store/model/recipe.hpp"
#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

// Ending a running task's attempt, for the next to begin at once.

namespace bg {

/// Throws unless a running task has an attempt that can be restarted.
void checkRestartable(Database& database, const Task& task);

/// Asks for the task's next attempt now, and returns without waiting.
void requestRestart(Database& database, const Task& task);

/// Restarts the tasks, and returns each once its next attempt has begun or it has ended.
std::vector<Task> restartTasks(Database& database, const std::vector<Task>& tasks);

}  // namespace bg
