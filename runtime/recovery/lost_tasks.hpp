#pragma once

#include <vector>

#include "store/base/error.hpp"
#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

namespace bg {

/// How long a tool that only looks waits to record a loss before it reports it unrecorded.
inline constexpr Millis kLookPatience = 500ms;

struct Losses {
  std::vector<Task> tasks;               ///< As they read once their loss is recorded.
  std::optional<StoreError> unrecorded;  ///< Why the store still has them as running, if it does.
};

/// Finds which of `ids` are lost, kills what is left of them, and then records the loss. A durable
/// task that may go on is recorded as dormant instead; one that may not has its hook started.
/// An outcome that was kept in a file is recorded in place of a loss. A deleted lifeline is mended.
Losses settleLosses(Database& database, const TaskIds& ids, Millis patience = kLookPatience);

/// As settleLosses, for callers that cannot go on without the record: it throws instead. Says
/// whether any task was lost.
bool recordLosses(Database& database, const TaskIds& ids);

/// Brings a running task's output counts up to date from its file; the row has them only at the
/// end.
void measureOutput(const Home& home, Task& task);

}  // namespace bg
