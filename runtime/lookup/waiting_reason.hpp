#pragma once

#include <optional>
#include <string>

#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

// Why a running task is not at work.

namespace bg {

/// Whether a running task's command is stopped, as by SIGSTOP.
bool isPaused(const Task& task);

/// How the last attempt of a watched task ended.
struct LastAttempt {
  std::optional<std::string> error;  ///< A sentence, unless it succeeded.
};

/// Set if nothing more will come of the task until one of its watched files changes.
std::optional<LastAttempt> awaitsChangeAfter(const Task& task);

/// What a task in the waiting phase waits for, such as "after b1a2b3c4d" or "queue builds".
std::string waitingFor(Database& database, const Task& task);

}  // namespace bg
