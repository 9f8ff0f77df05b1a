#pragma once

#include "runtime/ipc/handoff.hpp"

// A task with --on-alert has a second process beside its supervisor, so that a slow script holds up
// no output and is no part of the task. That process keeps the task's alerts from every inbox, and
// lets go of one only if the script has failed on it.

namespace bg {

/// The supervisor's end.
class AlertHook {
 public:
  /// Starts that process if the recipe has a script and it is not there, and ends it if the recipe
  /// has none. A failure is logged, and leaves the alerts to the inbox.
  void configure(const Assignment& assignment);

  /// Has it look for an alert. Call it before the commit: it looks under the writer lock.
  void ring(const Assignment& assignment);

 private:
  Handoff process_;
};

/// The whole work of a supervisor in Assignment::Role::AlertHook.
void deliverAlerts(const Assignment& assignment, Handoff& supervisor);

}  // namespace bg
