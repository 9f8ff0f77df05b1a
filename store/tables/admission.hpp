#pragma once

#include <functional>
#include <optional>
#include <string>

#include "store/model/recipe.hpp"
#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"
#include "store/tables/queues.hpp"
#include "store/tables/task_writes.hpp"

// Decides when a task starts, from its dependencies, its delay, its hold and its queue.

namespace bg {

/// A task as it has been edited.
struct Revision {
  int64_t number = 0;
  Recipe recipe;
  std::optional<int64_t> notBefore;
};

/// Where a task stands, as of one transaction.
struct Admission {
  bool starts = false;                           ///< The row now says that an attempt has begun.
  std::optional<int64_t> startTime;              ///< As the row now has it, if so.
  std::optional<std::string> dependencyFailure;  ///< Why it can never start, as its `error`.
  bool rowEnded = false;                         ///< Someone else has ended or deleted its row.
  bool inDurableQueue = false;
  bool dependentsStopping = false;  ///< It is being stopped, and so are tasks that rely on it.
  TaskIds watch;                    ///< Tasks whose loss its supervisor must notice.
  TaskIds wake;                     ///< Tasks that should look again after this transaction.
  std::optional<Revision> revised;  ///< The task has changed, and must be reviewed as that.

  /// What a launcher tells the new supervisor.
  static void fields(auto& self, auto& field) {
    field("starts", self.starts);
    field("time", self.startTime);
    field("failure", self.dependencyFailure);
    field("watch", self.watch);
  }
};

/// Called inside the transaction, once a task has its turn: makes an attempt ready and describes
/// it. Nothing leaves the task waiting, with its turn.
using PrepareAttempt = std::function<std::optional<Progress>(const Lease&)>;

/// Inserts a new task, as started if it may start at once and else as waiting. `change` is for its
/// queue.
Admission admitTask(Transaction& transaction, Task& task, const Recipe& recipe,
                    const QueueChange& change, const PrepareAttempt& prepare);

/// Looks again at a running task, whose supervisor knows it as of `revision`. `prepare` is given
/// when it is due for an attempt, its delay over.
Admission reviewTask(Transaction& transaction, std::string_view id, int64_t revision,
                     const PrepareAttempt& prepare);

/// The task as it is now, unless that is the revision `known`.
std::optional<Revision> revisionAfter(Database& database, std::string_view id, int64_t known);

/// Sets up the queue, if any, of a task that is about to join it or to change in it. Throws if the
/// task could never run there.
void prepareQueueFor(Transaction& transaction, const Task& task, const QueueChange& change);

/// Where a batch's items run on its queue's slots, makes it start with those of one item, and by
/// default run as many as there are slots for. Throws if it has slots of its own there.
void weighBatch(Database& database, Task& task, const Recipe& recipe);

/// Task::blockers, for a task with this many unmet dependencies.
int blockersOf(const Task& task, int unmet);

}  // namespace bg
