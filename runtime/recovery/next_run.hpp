#pragma once

#include <optional>
#include <string>

#include "store/sqlite/database.hpp"
#include "store/tables/task_writes.hpp"

// The step from one run of a schedule to the next.

namespace bg {

struct FinishedRun : Finished {
  std::optional<std::string> next;  ///< Dormant, until startNextRun().
};

/// finishTask() for a task that may be a run of a schedule. Unless it was stopped, the same
/// transaction records the next run. Its surroundings must be kept until after the commit.
/// `stopAsked` tells of a request that the row may not show.
FinishedRun finishRun(Transaction& transaction, const Task& ended, bool stopAsked = false);

/// Gives it a supervisor. A failure is logged, and leaves it dormant.
void startNextRun(Database& database, const std::string& id);

/// The same for a supervisor, which is not to have the new one among its children.
void startNextRunAside(const Home& home, const std::string& id);

}  // namespace bg
