#pragma once

#include <string>

#include "store/database.hpp"
#include "store/task.hpp"

namespace bg {

/// Every fact about one task, a line each.
std::string taskDetails(Database& database, const Task& task);

}  // namespace bg
