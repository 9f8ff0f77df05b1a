#include "runtime/recovery/durable_loss.hpp"

#include <unistd.h>

#include "runtime/ipc/lifeline.hpp"
#include "runtime/ipc/spawn_supervisor.hpp"
#include "store/model/piped_input.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {

bool DurableLosses::needsSettling(const Task& task) const {
  if (!task.dormant()) return task.running();
  return task.stopReason || access(database_.home().surroundings(task.id).c_str(), F_OK) != 0;
}

bool DurableLosses::takeCharge(Task& task) {
  if (!needsSettling(task) || obstacle_) return false;
  if (lock_) return true;
  try {
    lock_.emplace(WriterLock::forRevival(database_.home(), now() + patience_));
  } catch (const StoreError& error) {
    obstacle_ = error;
    return false;
  }
  // It may have been revived before the lock was ours.
  if (isSupervised(database_.home(), task.id)) return false;
  const std::optional<Task> current = findTask(database_, task.id);
  if (current) task = *current;
  return current && needsSettling(task);
}

void DurableLosses::decide(const Task& before, bool remainsAreGone, Task& settled) {
  std::optional<Assignment> assignment = assignmentToGoOn(database_, before);
  if (before.stopReason && (before.dormant() || before.attempt == 0)) {
    settled.outcome = stoppedOnRequest(*before.stopReason);
    if (!before.hasHook) settled.deliveryError.reset();  // No --on-failure script is due.
  } else if (before.dormant() && !assignment) {
    settled.outcome = {Reason::Lost, "Lost: its stored environment is gone"};
  } else if (assignment && remainsAreGone && !before.stopReason &&
             assignment->recipe.goesOnAfter(before.attempt - before.restartsAsked)) {
    if (!needsItsPipe(database_.home(), before.id, assignment->recipe)) {
      settled = before;
      settled.phase = Phase::Waiting;
      settled.supervisor = {};
      settled.placement = {};
      return;
    }
    std::optional<std::string>& error = settled.outcome.value().error;
    error = formatted("{}; it cannot go on: {}", error.value_or(""), kPipeRemedy);
  }
  if (assignment && settled.deliveryError) prepareHook(std::move(*assignment), settled);
}

void DurableLosses::deliverLate(Task& ended) {
  std::optional<Assignment> assignment = assignmentToGoOn(database_, ended);
  if (assignment && ended.deliveryError) prepareHook(std::move(*assignment), ended);
}

void DurableLosses::prepareHook(Assignment assignment, Task& lost) {
  assignment.role = Assignment::Role::Hook;
  try {
    // Ready means that it has claimed the notification, which no inbox can then take first.
    NewSupervisor supervisor(assignment);
    supervisor.awaitSetup();
    hooks_.push_back(supervisor.handOver({}));
    lost.deliveryError.reset();
  } catch (const Error& error) {
    lost.deliveryError = formatted("Its hook was not run: {}", error.what());
  }
}

}  // namespace bg
