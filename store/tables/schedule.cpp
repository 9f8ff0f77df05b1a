#include "store/tables/schedule.hpp"

#include "store/tables/dependencies.hpp"
#include "store/tables/queues.hpp"

namespace bg {
namespace {

void add(TaskIds& ids, std::optional<std::string> id) {
  if (id) ids.push_back(std::move(*id));
}

/// Stamped under the writer lock, so that start times keep the order of a queue.
Progress stamped(Progress start) {
  if (start.phase == Phase::Active && !start.startTime) start.startTime = unixMillis();
  return start;
}

void addWatchesAndWakes(Standing& standing, Database& database, std::string_view id, int64_t seq,
                        const std::optional<std::string>& queue, bool blocked) {
  if (queue) {
    add(standing.watch, memberToWatch(database, *queue, seq));
    add(standing.wake, nextToStart(database, *queue));
  }
  if (!blocked) return;
  for (std::string& needed : openDependencies(database, id)) add(standing.watch, std::move(needed));
}

}  // namespace

Standing admitTask(Transaction& transaction, Task& task, const Recipe& recipe,
                   std::optional<int64_t> jobs, const Progress& start) {
  Database& database = transaction.database();
  Standing standing;
  const int unmet = addDependencies(transaction, task.id, recipe.after);
  task.blockers = unmet + (task.notBefore ? 1 : 0);
  if (task.queue) {
    configureQueue(transaction, *task.queue, jobs, std::nullopt);
    add(standing.wake, witnessForNewcomer(database, *task.queue, task.priority));
  }
  standing.starts =
      task.blockers == 0 && (!task.queue || admitsAtOnce(database, *task.queue, task.priority));

  const Progress progress = standing.starts ? stamped(start) : Progress{};
  standing.startTime = progress.startTime;
  task.phase = progress.phase;
  task.attempt = progress.attempt;
  task.startTime = progress.startTime;
  task.placement = progress.placement;
  insertTask(transaction, task, recipe);

  if (unmet > 0) standing.dependencyFailure = dependencyFailure(database, task.id);
  addWatchesAndWakes(standing, database, task.id, task.seq, task.queue, unmet > 0);
  return standing;
}

Standing reviewTask(Transaction& transaction, std::string_view id,
                    const std::optional<Progress>& start) {
  Database& database = transaction.database();
  int64_t seq = 0;
  std::optional<std::string> queue;
  int attempt = 0;
  int blockers = 0;
  bool delayed = false;
  bool stopping = false;
  {
    Query row = database.query(
        "SELECT seq, queue, attempt, blockers, not_before NOTNULL, stop_reason NOTNULL FROM tasks"
        " WHERE id = ? AND status = 'running'",
        id);
    if (!row.next()) return {.rowEnded = true};
    row.into(seq, queue, attempt, blockers, delayed, stopping);
  }
  if (start && delayed) {
    database.execute("UPDATE tasks SET blockers = ?, not_before = NULL WHERE seq = ?", --blockers,
                     seq);
  }

  Standing standing;
  // A task marked as stopping has the request waiting on its lifeline, and ends by that.
  if (!stopping && blockers > 0) standing.dependencyFailure = dependencyFailure(database, id);
  standing.starts = start && !stopping && blockers == 0 &&
                    (attempt > 0 || !queue || nextToStart(database, *queue) == id);
  if (standing.starts) {
    const Progress progress = stamped(*start);
    standing.startTime = progress.startTime;
    recordProgress(transaction, id, progress);
  }
  addWatchesAndWakes(standing, database, id, seq, queue, blockers > 0);
  std::erase(standing.wake, id);
  return standing;
}

}  // namespace bg
