#pragma once

#include "store/model/recipe.hpp"
#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

namespace bg {

/// Adds what a schedule implies: it is durable, and its zone is the caller's unless one is given.
void completeSchedule(Recipe& recipe);

/// The same, and sets the time of the first run. Both do nothing to any other recipe.
void planFirstRun(Recipe& recipe);

/// Throws if `task` is a schedule, and another of its name goes on in its project.
void refuseSecondSchedule(Database& database, const Task& task);

}  // namespace bg
