#pragma once

#include <string>
#include <vector>

#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {

/// To stop, change or delete a task, its name must leave no doubt, and it must be the caller's own.
enum class Intent { Look, Change };

/// The id that a user's text stands for: "last", the newest of `owner`; an id or a prefix of one;
/// or else a name. Of the tasks with a name, a running one comes before a finished one, then one of
/// `owner` before another's, then the newest.
std::string resolveId(Database& database, std::string_view text, const std::string& owner,
                      Intent intent = Intent::Look);

/// Resolves each, and drops repeats.
TaskIds resolveIds(Database& database, const std::vector<std::string>& texts,
                   const std::string& owner, Intent intent = Intent::Look);

/// The task as it really is: settled if it is lost, and with its output measured if it runs. Throws
/// if there is no such task.
Task lookUp(Database& database, const std::string& id);

}  // namespace bg
