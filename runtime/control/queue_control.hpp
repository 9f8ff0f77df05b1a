#pragma once

#include <optional>
#include <string>

#include "store/sqlite/database.hpp"
#include "store/tables/queue_order.hpp"
#include "store/tables/queues.hpp"

namespace bg {

/// Makes the queue if it is new, changes what is given, and starts the tasks that can now start.
void changeQueue(Database& database, const std::string& name, const QueueChange& change);

/// Moves a waiting task by one place in its queue. Throws if it cannot go that way.
void moveInQueue(Database& database, const std::string& id, Move move);

/// Throws if the queue has tasks that run or wait. Those that have ended keep its name.
void removeQueue(Database& database, const std::string& name);

}  // namespace bg
