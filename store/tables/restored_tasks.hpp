#pragma once

#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

namespace bg {

/// Ends a task that a backup has as running. It reads as lost, and its row no longer names any
/// process. Those that waited for it are running too, so nobody is to be woken.
void endRestoredTask(Transaction& transaction, Task task);

}  // namespace bg
