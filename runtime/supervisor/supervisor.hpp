#pragma once

#include <memory>
#include <optional>

#include "runtime/ipc/lifeline.hpp"
#include "runtime/output/writer.hpp"
#include "runtime/process/signals.hpp"
#include "runtime/supervisor/attempt.hpp"
#include "runtime/supervisor/delay_timer.hpp"
#include "runtime/supervisor/durable_state.hpp"
#include "runtime/supervisor/hold_watch.hpp"
#include "runtime/supervisor/lifecycle.hpp"
#include "runtime/supervisor/polite_stop.hpp"
#include "runtime/supervisor/ready_watch.hpp"
#include "runtime/supervisor/starter.hpp"
#include "runtime/supervisor/store_watch.hpp"
#include "runtime/supervisor/task_row.hpp"
#include "runtime/supervisor/witness.hpp"

namespace bg {

/// Those that a supervisor takes through its queue.
sigset_t supervisorSignals();

/// Feeds events to a task's Lifecycle and carries out its actions, in one poll loop.
class Supervisor {
 public:
  /// Takes the lifeline and the output file. Throws SystemError, with EEXIST if the id is taken.
  Supervisor(const Assignment& assignment, Handoff& launcher);

  /// Nothing if the launch was aborted.
  std::optional<Admission> awaitStanding();

  /// Returns once the end is recorded and delivered, or the task is left to go on.
  void run(const Admission& admission);

 private:
  [[nodiscard]] bool revives() const;
  /// Acts on where the task stands. An attempt that was prepared is begun or dropped.
  void follow(const Admission& admission);
  /// The review stays due.
  void adopt(const Revision& revision);
  void review();
  [[nodiscard]] Progress progress() const;
  /// When the row next needs attention.
  [[nodiscard]] Instant rowDue() const;
  /// Says whether the life cycle may have moved.
  bool updateRow();
  void confirmLaunch();
  void concludeReadiness(ReadyWatch& ready, Outcome& outcome);
  void finish();

  // In supervisor_events.cpp.
  void awaitEvents();
  void relayOutput();
  void stopAtCap();
  void takeRequests();
  void takeStop(const Request& request);
  /// Carries out the stop that waits for its turn, if there is one.
  void stopNow();
  void takeSignals();
  void reapChildren();
  /// Passes the attempt's state on to the life cycle.
  void takeNews();
  void watchReadiness();
  void checkRemains();
  void endStop(std::string survivors);

  Starter starter_;
  const Assignment& assignment_ = starter_.assignment();
  Handoff& launcher_;
  Home home_;
  SignalQueue signals_;
  OutputWriter output_;
  HoldWatch holds_{home_, assignment_.id};
  std::optional<Lifeline> lifeline_;
  TaskRow row_;
  DurableState durableState_{assignment_, home_, row_};
  Witness witness_;
  DelayTimer delay_;
  StoreWatch storeWatch_;
  Lifecycle life_;
  std::unique_ptr<Attempt> attempt_;  ///< The current attempt, or the last.
  std::optional<ReadyWatch> ready_;   ///< Of that attempt, if the task tells its readiness.
  std::optional<PoliteStop> stop_;    ///< Of that attempt, once it has been asked to end.
  std::optional<int64_t> startTime_;
  Progress recorded_;
  Instant nextLossReport_;
  std::optional<Request> waitingStop_;
  Instant waitingStopDue_ = kNever;
  bool reviewDue_ = false;
  bool confirmed_ = false;
};

}  // namespace bg
