#pragma once

#include "runtime/ipc/handoff.hpp"
#include "runtime/supervisor/task_row.hpp"

namespace bg {

/// What the supervisor of a durable task does differently.
class DurableState {
 public:
  DurableState(const Assignment& assignment, const Home& home, TaskRow& row)
      : assignment_(assignment), home_(home), row_(row), durable_(assignment.durable) {}

  /// Makes the task durable from now on, as an edit or its queue has asked. False if that is worth
  /// another try.
  bool begin();

  /// Reports that something other than a user is ending the task, such as a shutdown. Says whether
  /// the task is durable, and so is to be stopped as lost.
  bool interrupt() { return interrupted_ = durable_; }

  /// Once the task's processes are gone. True if the row is to be left as a crash would leave it,
  /// so that the task goes on. Otherwise the end is to be recorded.
  bool leavesToGoOn(const Outcome& outcome, int attempts);

  /// Once the end is recorded: deletes what was kept for the task.
  void end() const;

  [[nodiscard]] bool durable() const { return durable_; }

 private:
  const Assignment& assignment_;
  const Home& home_;
  TaskRow& row_;
  bool durable_;
  bool interrupted_ = false;
};

/// Replaces this process's environment with a task's stored one.
void enterSurroundings(const Assignment& assignment);

}  // namespace bg
