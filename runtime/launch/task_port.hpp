#pragma once

#include <optional>
#include <string>

#include "store/model/recipe.hpp"
#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

// The port of one task, at its launch and through its edits.

namespace bg {

/// The other running task that has the port of this one's name and place.
std::optional<Task> findPortHolder(Database& database, const Task& task);

/// Why `task` cannot be launched beside that holder, and what to do.
std::string portHolderText(const Task& task, const Task& holder);

/// Throws UsageError if a rerun or an edit would change the wish of a project's task.
void checkPortChange(const Recipe& before, const Recipe& recipe);

/// Sets the port of a task that has not started, if its recipe asks for one. A project's task takes
/// its name's lease as it is, since the others of its file know that number.
void leasePortTo(Transaction& transaction, Task& task, const Recipe& recipe);

/// Sets the port of `task`, which an edit makes of `before`. A lease follows a new name, unless a
/// task that has not started finds one there. Throws Error.
void followEditWithPort(Transaction& transaction, const Task& before, const Recipe& stored,
                        Task& task, const Recipe& recipe);

}  // namespace bg
