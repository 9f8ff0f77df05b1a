#pragma once

#include <string>

#include "store/model/recipe.hpp"
#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

namespace bg {

/// How a task differs from what its file now describes, as in "run has changed". Empty if it does
/// not. The needs of `described` are names.
std::string changeOf(Database& database, const Task& task, Recipe described);

}  // namespace bg
