#pragma once

#include <memory>
#include <optional>

#include "runtime/ipc/lifeline.hpp"
#include "runtime/output/writer.hpp"
#include "runtime/process/signals.hpp"
#include "runtime/supervisor/alert_hook.hpp"
#include "runtime/supervisor/alert_watch.hpp"
#include "runtime/supervisor/attempt_driver.hpp"
#include "runtime/supervisor/durable_state.hpp"
#include "runtime/supervisor/hold_watch.hpp"
#include "runtime/supervisor/launch_input.hpp"
#include "runtime/supervisor/store_watch.hpp"
#include "runtime/supervisor/task_row.hpp"
#include "runtime/supervisor/witness.hpp"
#include "runtime/watch/loop_guard.hpp"

namespace bg {

/// Those that a supervisor takes through its queue.
sigset_t supervisorSignals();

/// Drives a task's attempts when its row gives them their turn, saves their output, and keeps the
/// row true, in one poll loop.
class Supervisor : private AttemptSink {
 public:
  /// Takes the lifeline and the output file. Throws SystemError, with EEXIST if the id is taken.
  Supervisor(const Assignment& assignment, Handoff& launcher);

  /// The supervisor's half of the handoff. Nothing if the launch was aborted. Throws Error if
  /// the task's files cannot be watched, or a task that cannot wait cannot be forked.
  std::optional<Admission> awaitAdmission();

  /// Returns once the end is recorded and delivered, or the task is left to go on.
  void run(const Admission& admission);

 private:
  /// Throws Error.
  std::unique_ptr<Attempt> makeAttempt(const Lease& lease);
  /// The socket of an interactive task, made on the first call; otherwise -1. Throws SystemError.
  int listener();
  /// Watches the recipe's paths, in place of any others. Throws Error.
  void watchFiles();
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
  void configureAlerts();
  void updateAlerts();
  void confirmLaunch();
  void concludeReadiness(const ReadyWatch& ready, Outcome& outcome);
  void finish();

  // In supervisor_events.cpp.
  void awaitEvents();
  void take(OutputChannel& channel, Stream stream, bool last) override;
  void takeTerminal(TaskTerminal& terminal, bool last) override;
  bool makeRoom() override;
  [[nodiscard]] pollfd roomSource() const override { return {holds_.descriptor(), POLLIN, 0}; }
  void stopAtCap();
  void takeRequests();
  void takeStop(const Request& request);
  /// Carries out the stop that waits for its turn, if there is one.
  void stopNow();
  void takeSignals();
  void takeChanges();
  /// Adds a line of our own to the task's output.
  void remark(const std::string& text);
  /// What the attempt's state means to the task as a whole.
  void takeNews();
  /// Makes a review due, here and in a batch's runner.
  void askForReview();
  void signalRunner(int number) const;
  void notePauseOnCluster(bool paused);

  Assignment assignment_;  ///< As last edited.
  LaunchInput input_;
  Fd listener_;
  Handoff& launcher_;
  Home home_;
  SignalQueue signals_;
  OutputWriter output_;
  HoldWatch holds_{home_, assignment_.id};
  AlertWatch alerts_{output_, assignment_.id};  ///< Idle for a batch, whose runner has its own.
  AlertHook alertHook_;
  std::optional<Lifeline> lifeline_;
  TaskRow row_;
  DurableState durableState_{assignment_, home_, row_};
  Witness witness_;
  StoreWatch storeWatch_;
  std::optional<ChangeWatch> changes_;
  LoopGuard loopGuard_;
  AttemptDriver driver_;
  Lifecycle& life_ = driver_.life();
  std::unique_ptr<Attempt>
      prepared_;  ///< Forked, and waiting for the commit that gives it its turn.
  std::optional<int64_t> startTime_;
  Progress recorded_;
  Instant nextLossReport_;
  std::optional<Request> waitingStop_;
  Instant waitingStopDue_ = kNever;
  int64_t announced_ =
      output_.counts().written;  ///< The output that the launcher has been told of.
  bool reviewDue_ = false;
  bool confirmed_ = false;
};

}  // namespace bg
