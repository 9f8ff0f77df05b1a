#pragma once

#include "runtime/launch/launch.hpp"
#include "store/tables/queues.hpp"

// Which tasks a launch with --replace stops, and when it may not.

namespace bg {

/// The running tasks that have the name of `task` and that --here selects with it: its owner's, and
/// those that bg-up has started.
TaskIds tasksToReplace(Database& database, const Task& task);

/// Throws if `task` would be refused, or could never start once `replaced` have been stopped. It
/// admits the task on trial, so `transaction` must not be committed.
void checkReplacement(Transaction& transaction, Task task, const Recipe& recipe,
                      const QueueChange& change, const TaskIds& replaced);

}  // namespace bg
