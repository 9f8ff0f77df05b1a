#pragma once

#include <optional>
#include <string>

#include "runtime/supervisor/restart_policy.hpp"
#include "store/base/clock.hpp"
#include "store/model/recipe.hpp"
#include "store/model/task.hpp"

namespace bg {

/// A task's life as a pure state machine. The supervisor reports what has happened, asks next()
/// what to do until the answer is Wait, and then sleeps until an event or deadline().
class Lifecycle {
 public:
  enum class Action {
    Wait,
    Ready,      ///< A delay is over: try to begin an attempt.
    Terminate,  ///< Ask every process to end.
    Kill,       ///< Force them to.
    Abandon,    ///< Stop waiting for them, and report processesGone() with their names.
    Finish      ///< outcome() is final.
  };

  /// `killPatience` is the time from Kill to Abandon.
  Lifecycle(const Recipe& recipe, Millis killPatience, Instant created);

  /// Before the first attempt: the task has been edited, and its delay now ends at `due`. A stop
  /// that was asked for stands.
  void revise(const Recipe& recipe, Instant due);
  /// At the start, for a task that earlier supervisors have begun `attempts` of and left nothing
  /// of.
  void takeOver(int attempts, Instant due, int restartsAsked = 0);
  /// The delay is over before its deadline, since the machine has slept.
  void delayEnded(Instant time);
  /// Only while wantsAttempt().
  void attemptBegan();
  /// The command is running, and the timeout with it.
  void commandStarted(Instant time);
  void commandReady() {
    readyDue_ = kNever;
    ready_ = true;
  }
  void commandEnded(const Outcome& outcome);
  void outputEnded() { outputEnded_ = true; }
  /// While it is found out how a command ended, it cannot time out.
  void holdTimeout(bool held) { timeoutHeld_ = held; }
  /// Something of the attempt lives on, so that another would run the command twice at once.
  void ruleOutRetries() { leftSurvivors_ = true; }
  /// The attempt has taken input that no other could get again.
  void inputSpent() { inputSpent_ = true; }
  /// Terminate has been carried out. The time that this took is not taken from the grace.
  void askedToEnd(Instant time) { killAt_ += time - terminateAt_; }
  /// Kill has been carried out. The time that this took is not taken from the patience.
  void forcedToEnd(Instant time) { due_ = time + killPatience_; }
  /// Only while stopping(). `survivors` names the processes that would not die.
  void processesGone(std::string survivors = {});
  /// Ends the task with the reason and error of `cause`, whatever its command then does.
  void stop(const Outcome& cause, Instant time, std::optional<Millis> grace = {});
  /// Ends the attempt, or the pause after one, and begins the next at once. A stop wins over it.
  void restart(Instant time);

  Action next(Instant time);

  [[nodiscard]] Instant deadline() const;
  /// When the delay before the next attempt ends; kNever if there is none.
  [[nodiscard]] Instant delayEnd() const { return stage_ == Stage::Delayed ? due_ : kNever; }
  [[nodiscard]] Phase phase() const;
  [[nodiscard]] int attempt() const { return attempt_; }
  /// How many attempts restart() has ended. They use up no retry.
  [[nodiscard]] int restartsAsked() const { return restartsAsked_; }
  /// No attempt is under way, and one is still to come.
  [[nodiscard]] bool awaitsAttempt() const {
    return (stage_ == Stage::Delayed || stage_ == Stage::Ready) && !stopCause_;
  }
  [[nodiscard]] bool wantsAttempt() const { return stage_ == Stage::Ready && !stopCause_; }
  [[nodiscard]] bool running() const { return stage_ == Stage::Running; }
  [[nodiscard]] bool stopping() const { return stage_ == Stage::Terminating || killing(); }
  [[nodiscard]] bool killing() const { return stage_ == Stage::Killing; }
  [[nodiscard]] const Outcome& outcome() const { return outcome_; }

 private:
  enum class Stage { Delayed, Ready, Running, Terminating, Killing, Finished };

  Action nextWhileWaiting(Instant time);
  Action nextWhileRunning(Instant time);
  Action nextWhileStopping(Instant time);
  Action terminate(Instant time);
  Action conclude(Outcome outcome, Instant time);
  [[nodiscard]] Outcome stoppedOutcome() const;

  std::optional<Millis> timeout_;
  Millis grace_;
  Millis killPatience_;
  std::optional<Millis> readyTimeout_;
  bool tellsReadiness_;
  RestartPolicy policy_;

  Stage stage_;
  int attempt_ = 0;
  int restartsAsked_ = 0;
  bool hasBegun_ = false;  ///< An attempt has, under this supervisor.
  Instant due_;            ///< When the delay, the timeout or the patience after Kill runs out.
  Instant readyDue_ = kNever;
  Instant startedAt_;
  Instant terminateAt_;
  Instant killAt_ = kNever;
  bool started_ = false;
  bool ready_ = false;
  bool outputEnded_ = false;
  bool leftSurvivors_ = false;
  bool inputSpent_ = false;
  bool restartAsked_ = false;
  bool timeoutHeld_ = false;
  std::optional<Outcome> commandEnd_;
  std::optional<Outcome> stopCause_;
  std::optional<std::string> survivors_;  ///< Set once no process is worth waiting for.
  Outcome outcome_;
};

}  // namespace bg
