#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"
#include "store/tables/task_queries.hpp"

// Finding tasks as they really are: a lost task is settled when it is met, and a running task's
// output is measured.

namespace bg {

/// The id that a user's text stands for: an id, a prefix of one, or "last", the newest of `owner`.
std::string resolveId(Database& database, std::string_view text, const std::string& owner);

/// Resolves each, and drops repeats.
TaskIds resolveIds(Database& database, const std::vector<std::string>& texts,
                   const std::string& owner);

/// Throws if there is no such task.
Task lookUp(Database& database, const std::string& id);

/// Every running task, newest first, and then the 20 that ended last.
std::vector<Task> currentTasks(Database& database, const std::optional<std::string>& owner = {});

/// Visits the matching tasks, newest first, until `visit` returns false.
void forEachMatch(Database& database, const TaskFilter& filter,
                  const std::function<bool(const Task&)>& visit);

/// Whether a running task's command is stopped, as by SIGSTOP.
bool isPaused(const Task& task);

/// What a task in the waiting phase waits for, such as "after b1a2b3c4d" or "queue builds".
std::string waitingFor(Database& database, const Task& task);

}  // namespace bg
