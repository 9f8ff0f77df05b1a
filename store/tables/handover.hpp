#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

// A task is open while its owner has more to hear of it: it runs, or has a pending notification or
// alert.

namespace bg {

std::vector<std::string> ownersOfOpenTasks(Database& database);

/// Oldest first.
TaskIds openTaskIds(Database& database, std::string_view owner);

/// Gives the task, and with it what is pending, to `heir`. Does nothing unless it is still
/// `owner`'s.
void changeOwner(Transaction& transaction, std::string_view id, std::string_view owner,
                 std::string_view heir);

}  // namespace bg
