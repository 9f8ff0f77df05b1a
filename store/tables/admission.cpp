#include "store/tables/admission.hpp"

#include "store/base/error.hpp"
#include "store/base/fields.hpp"
#include "store/base/text.hpp"
#include "store/tables/dependencies.hpp"
#include "store/tables/queue_memory.hpp"
#include "store/tables/schedules.hpp"
#include "store/tables/task_queries.hpp"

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

Lease leaseFor(Database& database, const Task& task) {
  if (!task.queue) return {.port = task.port};
  Lease lease = task.attempt == 0 ? freeSlots(database, *task.queue, task.weight)
                                  : Lease{task.slot, slotVariableOf(database, *task.queue)};
  lease.port = task.port;
  return lease;
}

void addWatchesAndWakes(Admission& admission, Database& database, std::string_view id, int64_t seq,
                        const std::optional<std::string>& queue, bool blocked) {
  if (queue) {
    add(admission.watch, memberToWatch(database, *queue, seq));
    add(admission.wake, nextToStart(database, *queue));
  }
  if (!blocked) return;
  for (std::string& needed : dependenciesToWatch(database, id))
    add(admission.watch, std::move(needed));
}

}  // namespace

void prepareQueueFor(Transaction& transaction, const Task& task, const QueueChange& change) {
  if (!task.queue) return;
  Database& database = transaction.database();
  configureQueue(transaction, *task.queue, change);
  if (task.weight > 1) checkWeight(database, *task.queue, task.weight);
  checkFitsMemory(database, *task.queue, task);
}

void weighBatch(Database& database, Task& task, const Recipe& recipe) {
  if (!recipe.batch || !task.queue) return;
  const std::optional<Queue> queue = findQueue(database, *task.queue);
  if (!queue || !queue->lendsSlotsToItems()) return;
  if (!recipe.slots.empty()) {
    throw UsageError(
        formatted("--slots cannot go with --{} and --queue {}: the items run on that "
                  "queue's slots. Limit them with --jobs",
                  recipe.batchOption(), visible(queue->name)));
  }
  task.weight = recipe.weight;
  task.slotsWanted = recipe.weight;
  task.jobs = recipe.jobs.value_or(std::max<int64_t>(1, queue->jobs / recipe.weight));
}

int blockersOf(const Task& task, int unmet) {
  return unmet + (task.notBefore ? 1 : 0) + (task.held ? 1 : 0);
}

Admission admitTask(Transaction& transaction, Task& task, const Recipe& recipe,
                    const QueueChange& change, const PrepareAttempt& prepare) {
  Database& database = transaction.database();
  Admission admission;
  const int unmet = addDependencies(transaction, task.id, recipe);
  task.blockers = blockersOf(task, unmet);
  weighBatch(database, task, recipe);
  prepareQueueFor(transaction, task, change);
  if (task.queue) add(admission.wake, witnessForNewcomer(database, *task.queue, task.priority));

  task.phase = Phase::Waiting;
  if (task.blockers == 0 && (!task.queue || admitsAtOnce(database, *task.queue, task))) {
    const Lease lease = leaseFor(database, task);
    if (const std::optional<Progress> start = prepare(lease)) {
      const Progress progress = stamped(*start);
      admission.starts = true;
      admission.startTime = task.startTime = progress.startTime;
      task.phase = progress.phase;
      task.attempt = progress.attempt;
      task.placement = progress.placement;
      task.slot = lease.slot;
    } else {
      admission.wake.push_back(task.id);
    }
  }
  insertTask(transaction, task, recipe);

  if (unmet > 0) admission.dependencyFailure = dependencyFailure(database, task.id);
  addWatchesAndWakes(admission, database, task.id, task.seq, task.queue, unmet > 0);
  return admission;
}

std::optional<Revision> revisionAfter(Database& database, std::string_view id, int64_t known) {
  Query row = database.query(
      "SELECT revision, not_before, recipe FROM tasks WHERE id = ? AND revision <> ?", id, known);
  if (!row.next()) return std::nullopt;
  Revision revision;
  row.into(revision.number, revision.notBefore);
  revision.recipe = decodeFields<Recipe>(row.take<std::string>());
  return revision;
}

Admission reviewTask(Transaction& transaction, std::string_view id, int64_t revision,
                     const PrepareAttempt& prepare) {
  Database& database = transaction.database();
  Task task;
  bool stopping = false;
  {
    Query row = database.query(
        "SELECT seq, queue, attempt, blockers, not_before, revision, weight, slot, port,"
        " every, stop_reason NOTNULL FROM tasks WHERE id = ? AND status = 'running'",
        id);
    // A row that went with its database keeps a task from starting, and stops none that runs.
    if (!row.next()) return {.rowEnded = prepare || taskExists(database, id)};
    row.into(task.seq, task.queue, task.attempt, task.blockers, task.notBefore, task.revision,
             task.weight, task.slot, task.port, task.every, stopping);
  }
  if (task.revision != revision) {
    return {.revised = revisionAfter(database, id, revision)};
  }
  if (prepare && task.notBefore) {
    database.execute("UPDATE tasks SET blockers = ?, not_before = NULL WHERE seq = ?",
                     --task.blockers, task.seq);
  }

  Admission admission{.inDurableQueue = task.queue && isDurable(database, *task.queue)};
  // A task marked as stopping has the request waiting on its lifeline, and ends by that.
  if (!stopping && task.blockers > 0) admission.dependencyFailure = dependencyFailure(database, id);
  if (prepare && !stopping && task.blockers == 0 &&
      (task.attempt > 0 || !task.queue || nextToStart(database, *task.queue) == id)) {
    const Lease lease = leaseFor(database, task);
    if (const std::optional<Progress> start = prepare(lease)) {
      const Progress progress = stamped(*start);
      admission.starts = true;
      admission.startTime = progress.startTime;
      recordProgress(transaction, id, progress, lease.slot);
      if (task.every && task.attempt == 0)
        countMissedRuns(transaction, id, progress.startTime.value_or(unixMillis()));
    }
  }
  addWatchesAndWakes(admission, database, id, task.seq, task.queue, task.blockers > 0);
  if (stopping && task.attempt > 0) {
    const TaskIds dependents = stoppingDependents(database, id);
    admission.dependentsStopping = !dependents.empty();
    admission.watch.insert(admission.watch.end(), dependents.begin(), dependents.end());
  }
  std::erase(admission.wake, id);
  return admission;
}

}  // namespace bg
