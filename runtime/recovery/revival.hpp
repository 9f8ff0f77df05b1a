#pragma once

#include <functional>
#include <string>

#include "store/base/error.hpp"
#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

// Gives dormant tasks new supervisors, which are children of this process.

namespace bg {

/// Says whether this call revived it: of several that race, one does. Throws if it stays dormant
/// for a fault.
bool reviveTask(Database& database, const std::string& id);

/// Settles the losses among `ids` and all that they may wait for, and revives the dormant ones. In
/// a store without a durable task it costs one system call.
void reviveAllAhead(Database& database, const TaskIds& ids);

/// Whether a task that has no row and no lifeline is not about to get a row either. A schedule's
/// next run has only its files during the transaction that records it.
bool staysUnrecorded(Database& database, const std::string& id);

/// Deletes the surroundings that a crash has left of tasks that have ended or never began.
void sweepSurroundings(Database& database);
void sweepSurroundings(Database& database, const TaskIds& ids);

}  // namespace bg
