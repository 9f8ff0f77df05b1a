#pragma once

#include "runtime/batch/lane.hpp"
#include "store/sqlite/database.hpp"

namespace bg {

/// Runs the script of --each-from, and stores what it prints as the batch's list. Its stderr is the
/// start of the batch's output. On success `batch` and `task` are as the row now has them.
///
/// False, with no item left, if the batch is being stopped, or if the script or its list has
/// failed, whose cause is then recorded. The caller has every signal blocked.
bool storeScriptedList(Batch& batch, Database& database, Task& task);

}  // namespace bg
