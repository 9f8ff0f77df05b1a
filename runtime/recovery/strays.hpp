#pragma once

#include <string>
#include <string_view>

#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

// A stray is a task that runs or waits without a row that can be read: its database was deleted,
// damaged or replaced. Its lifeline is enough to find it and to stop it.

namespace bg {

/// The tasks that have a supervisor, whatever the database says.
TaskIds supervisedIds(const Home& home);

/// The strays of a database that can be read.
TaskIds strayIds(Database& database);

/// A sentence that says where the stray's output is and how to stop it.
std::string strayText(const Home& home, std::string_view id);

}  // namespace bg
