#pragma once

#include <string>

#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

// Why a running task is not at work.

namespace bg {

/// Whether a running task's command is stopped, as by SIGSTOP.
bool isPaused(const Task& task);

/// What a task in the waiting phase waits for, such as "after b1a2b3c4d" or "queue builds".
std::string waitingFor(Database& database, const Task& task);

}  // namespace bg
