#pragma once

#include <optional>
#include <string>

#include "store/sqlite/database.hpp"
#include "store/tables/queues.hpp"

namespace bg {

/// Makes the queue if it is new, changes what is given, and starts the tasks that can now start.
void changeQueue(Database& database, const std::string& name, const QueueChange& change);

/// Throws if the queue has tasks that run or wait. Those that have ended keep its name.
void removeQueue(Database& database, const std::string& name);

}  // namespace bg
