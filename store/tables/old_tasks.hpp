#pragma once

#include <string_view>

#include "store/sqlite/database.hpp"

// A supervisor of the first release knows nothing of edits, holds, slots or batches, and applies
// its own rules to the other members of its queue. Its row has no protocol.

namespace bg {

/// Throws an Error that names the feature and the task.
[[noreturn]] void refuseForOldTask(std::string_view feature, std::string_view id);

/// Throws such an Error if the queue has a member of the first release.
void refuseInOldQueue(Database& database, std::string_view feature, std::string_view queue);

}  // namespace bg
