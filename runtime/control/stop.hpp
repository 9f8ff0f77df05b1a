#pragma once

#include <optional>
#include <vector>

#include "runtime/delivery/claims.hpp"
#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

namespace bg {

struct StopOrder {
  bool shutdown = false;        ///< Also suppresses the notifications.
  std::optional<Millis> grace;  ///< In place of each task's own.

  /// How long to wait for the store before the supervisors are told without it. A runaway task must
  /// be stoppable even when the store is locked or the disk is full.
  Millis markPatience = 2s;
};

/// Asks the supervisors of running tasks to stop them, and returns without waiting.
void requestStop(Database& database, const TaskIds& ids, const StopOrder& order);

/// Stops the tasks, and returns them once their rows are terminal. One that ended by itself first
/// keeps its own outcome.
std::vector<Task> stopTasks(Database& database, const TaskIds& ids, const StopOrder& order);

/// Stops tasks for one that replaces them, and leaves no notification of that, whoever owns them.
/// One that ended by itself first keeps its own.
void stopForReplacement(Database& database, const TaskIds& ids, Claims& claims);

/// Only sends a signal to a running task's processes.
void sendSignal(Database& database, const Task& task, int number);

/// The running tasks that a shutdown of `owner` stops: all but the persistent ones.
TaskIds shutdownTargets(Database& database, const std::string& owner);

}  // namespace bg
