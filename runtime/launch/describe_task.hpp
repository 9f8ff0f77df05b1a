#pragma once

#include <string>

#include "store/model/recipe.hpp"
#include "store/model/task.hpp"
#include "store/tables/queues.hpp"

namespace bg {

/// The public face of a recipe, as its row will show it; the id and the processes are left unset.
Task describeTask(const Recipe& recipe, const std::string& owner);

/// Outside a batch, --jobs, --slots and --slot-env are the queue's. They leave the recipe, so that
/// no rerun sets them again.
QueueChange takeQueueChange(Recipe& recipe);

/// The name of a task that was given none.
std::string defaultName(std::string_view command);

}  // namespace bg
