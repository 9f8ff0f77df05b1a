#pragma once

#include <optional>
#include <string>

#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

// A task that is run again has a successor, which may have one in turn. Together they are a line.

namespace bg {

/// It may have been cleaned away.
std::optional<std::string> successorOf(Database& database, std::string_view id);

/// `id` and its successors, oldest first. The last may have been cleaned away.
TaskIds lineFrom(Database& database, std::string_view id);

/// Makes a new task the successor of the one that it reruns, in place of any earlier one.
void recordSuccessor(Transaction& transaction, const Task& rerun);

/// Before a task is deleted: lets its line go on past it.
void bridgeLineOver(Transaction& transaction, std::string_view id);

}  // namespace bg
