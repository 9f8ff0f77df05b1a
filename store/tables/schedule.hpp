#pragma once

#include <optional>
#include <string>

#include "store/model/recipe.hpp"
#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"
#include "store/tables/task_writes.hpp"

// Decides when a task starts, from its dependencies, its delay and its queue.

namespace bg {

/// Where a task stands, as of one transaction.
struct Standing {
  bool starts = false;                           ///< The row now says that an attempt has begun.
  std::optional<int64_t> startTime;              ///< As the row now has it, if so.
  std::optional<std::string> dependencyFailure;  ///< Why it can never start, as its `error`.
  bool rowEnded = false;                         ///< Someone else has ended or deleted its row.
  TaskIds watch;                                 ///< Tasks whose loss its supervisor must notice.
  TaskIds wake;  ///< Tasks that should look again after this transaction.

  /// What a launcher tells the new supervisor.
  static void fields(auto& self, auto& field) {
    field("starts", self.starts);
    field("time", self.startTime);
    field("failure", self.dependencyFailure);
    field("watch", self.watch);
  }
};

/// Inserts a new task, as `start` describes it if it may start at once and else as waiting.
/// `jobs` sets the limit of its queue.
Standing admitTask(Transaction& transaction, Task& task, const Recipe& recipe,
                   std::optional<int64_t> jobs, const Progress& start);

/// Looks again at a running task. `start` is given when it is due for an attempt, its delay over,
/// and is recorded if that attempt may begin.
Standing reviewTask(Transaction& transaction, std::string_view id,
                    const std::optional<Progress>& start);

}  // namespace bg
