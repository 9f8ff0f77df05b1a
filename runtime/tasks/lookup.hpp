#pragma once

#include <string>
#include <vector>

#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {

/// The id that a user's text stands for: an id, a prefix of one, or "last", the newest of `owner`.
std::string resolveId(Database& database, std::string_view text, const std::string& owner);

/// Resolves each, and drops repeats.
TaskIds resolveIds(Database& database, const std::vector<std::string>& texts,
                   const std::string& owner);

/// The task as it really is: settled if it is lost, and with its output measured if it runs. Throws
/// if there is no such task.
Task lookUp(Database& database, const std::string& id);

}  // namespace bg
