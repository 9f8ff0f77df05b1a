#pragma once

#include <string>

#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

// The rows of durable tasks. One that outlives its supervisor is dormant: it is running and
// waiting, names no process, and keeps its place in its queue until a new supervisor adopts it.

namespace bg {

/// Once all that a revival needs is on disk.
void markDurable(Transaction& transaction, std::string_view id);

/// Makes a task dormant, whose supervisor and processes are gone. A batch's items in flight wait
/// again.
void makeDormant(Transaction& transaction, std::string_view id);

/// Gives a dormant task to a supervisor. Nothing if it is not dormant or is being stopped; else the
/// tasks that must look again, itself among them.
std::optional<TaskIds> adoptTask(Transaction& transaction, const Task& task,
                                 const SupervisorIdentity& supervisor);

/// `ids`, and the running tasks that they may have to wait for: their dependencies and the members
/// of their queues, and so on. Oldest first.
TaskIds withAllAhead(Database& database, const TaskIds& ids);

/// Whether the queue has a dormant member that is not held.
bool hasDormantMember(Database& database, std::string_view queue);

}  // namespace bg
