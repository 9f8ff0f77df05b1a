#pragma once

#include "runtime/delivery/claims.hpp"
#include "runtime/ipc/handoff.hpp"
#include "runtime/supervisor/task_row.hpp"

namespace bg {

/// Delivers a notification through the task's --on-complete or --on-failure script, if it has one
/// and wakes.
class CompletionHook {
 public:
  /// Construct before the terminal commit: it claims the notification, so that no inbox takes it.
  CompletionHook(const Assignment& assignment, TaskRow& row, Status status);

  /// Runs the script, up to three times. If it never succeeds, the notification stays pending.
  void deliver();

 private:
  const Assignment& assignment_;
  TaskRow& row_;
  Home home_;
  bool hasScript_;
  Claims claims_;
};

/// The whole work of a supervisor in Assignment::Role::Hook.
void deliverForLostTask(const Assignment& assignment, Handoff& settler);

}  // namespace bg
