#pragma once

#include <string>

#include "store/model/recipe.hpp"
#include "store/model/task.hpp"

namespace bg {

/// The public face of a recipe, as its row will show it; the id and the processes are left unset.
/// Throws UsageError for a recipe that cannot be run or is past a limit.
Task describeTask(const Recipe& recipe, const std::string& owner);

/// The name of a task that was given none.
std::string defaultName(std::string_view command);

std::string randomTaskId();

}  // namespace bg
