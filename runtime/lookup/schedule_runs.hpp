#pragma once

#include <string>

#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

// From one run of a schedule to another. Any other task stands for itself.

namespace bg {

/// The run that waits or is active, if the schedule has gone on since this one ended.
std::string presentRun(Database& database, const std::string& id);

/// The run before this one, if this one has not started.
std::string lastStartedRun(Database& database, const std::string& id);

}  // namespace bg
