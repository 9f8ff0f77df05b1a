#pragma once

#include <optional>
#include <vector>

#include "runtime/launch/launch.hpp"

// Changing tasks that have not ended. Each call is one synced transaction, for all of its tasks or
// none, and throws an Error that names the task and the cause. waitingInOrder() in
// store/tables/queues.hpp shows the effect.

namespace bg {

struct TaskEdit {
  std::string id;
  /// The task as it is to be. Its `held` and `items` are not read.
  std::optional<LaunchRequest> request;
  int64_t revision = 0;  ///< That from which `request` was made.
  bool restartsDelay = false;
  bool setsPriority = false;  ///< Otherwise it keeps a place that `first` gave it.
  std::optional<bool> held;
  bool first = false;  ///< Raises its priority above that of every other waiting task of its queue.
};

/// A task that has not started then does so wholly as edited. Of one that has, only options that
/// are Editable::WhileActive may differ. Of several that go first, the earlier stays ahead.
/// False, with nothing changed, if another edit or a schedule's next run has come between.
[[nodiscard]] bool editTasks(Database& database, const std::vector<TaskEdit>& edits);

void holdTasks(Database& database, const TaskIds& ids);
void releaseTasks(Database& database, const TaskIds& ids);
void moveToFirst(Database& database, const TaskIds& ids);

}  // namespace bg
