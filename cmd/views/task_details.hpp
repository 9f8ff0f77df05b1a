#pragma once

#include <string>

#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

namespace bg {

/// Every fact about one task, a line each.
std::string taskDetails(Database& database, const Task& task);

}  // namespace bg
