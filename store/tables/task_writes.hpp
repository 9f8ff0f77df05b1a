#pragma once

#include <optional>
#include <string>

#include "store/model/recipe.hpp"
#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

// The changes that take a row from its launch to its terminal status. None of them touches a row
// that is already terminal. Those that can let other tasks move return the ids to wake.

namespace bg {

/// Compiles the statements of a launch, or of an ending, ahead of the transaction.
void prepareInsert(Database& database);
void prepareFinish(Database& database);

/// Adds a running task and sets its `seq`. Throws if kMaxRunningTasks are running.
void insertTask(Transaction& transaction, Task& task, const Recipe& recipe);

/// What a supervisor knows about its running task.
struct Progress {
  Phase phase = Phase::Waiting;
  int attempt = 0;
  std::optional<int64_t> startTime;
  Placement placement;
  int64_t bytesUnsaved = 0;
  std::optional<int64_t> readyTime;
  int restartsAsked = 0;
  bool awaitsChange = false;
  std::optional<std::string> attemptError;

  bool operator==(const Progress&) const = default;
};

/// `slot` is given when the task takes one.
void recordProgress(Transaction& transaction, std::string_view id, const Progress& progress,
                    const std::optional<std::string>& slot = {});

/// Replaces a running task's recipe, and the columns that an edit may change.
void rewriteTask(Transaction& transaction, const Task& task, const Recipe& recipe);

/// From now on the task cannot start. After Reason::Shutdown it leaves no notification either.
void markStopping(Transaction& transaction, std::string_view id, Reason reason);

/// Replaces a running task's telemetry.
void setTelemetry(Transaction& transaction, std::string_view id, std::string_view json);

struct Finished {
  bool recorded = false;  ///< False if the row was terminal already, or gone.
  TaskIds wake;
};

/// Writes the terminal status, and with it the pending notification, and hands the task's place in
/// its queue and its outcome on to the tasks that wait for them. Of `task` it takes the id and the
/// columns that are written at the end, and works out the phase, the order and `pending` itself.
Finished finishTask(Transaction& transaction, Task task);

}  // namespace bg
