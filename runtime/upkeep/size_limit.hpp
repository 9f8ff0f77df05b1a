#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

// Bringing a store down to a size, by dropping the output of finished tasks. Their rows stay, and
// read as if rotation had dropped every byte.

namespace bg {

/// What the store's files take on the disk.
int64_t storeSize(const Home& home);

/// What dropping a task's output would give back, or deleting the task.
int64_t outputSize(const Home& home, const std::string& id);

struct DroppedOutputs {
  TaskIds ids;
  int64_t bytes = 0;
};

/// Drops the outputs of finished tasks in the order of `candidates`, until `excess` bytes are free.
/// It passes over one that a `bg-run --wait` is still reading. With `dryRun` it only chooses.
DroppedOutputs dropOutputs(Database& database, const TaskIds& candidates, int64_t excess,
                           bool dryRun);

}  // namespace bg
