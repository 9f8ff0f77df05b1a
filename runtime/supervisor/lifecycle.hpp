#pragma once

#include <optional>
#include <string>
#include <variant>

#include <utility>
#include "runtime/supervisor/restart_policy.hpp"

namespace bg {

/// The life of a task or an item as a pure state machine; next() has its table. The driver reports
/// what has happened, asks next() what to do until the answer is Wait, and then sleeps until an
/// event or deadline(). A report that means nothing in the present state is ignored.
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

  /// Where a life is taken up. Nothing is left of the attempts that earlier supervisors began.
  struct Start {
    std::optional<Instant> due;  ///< Of the next attempt, unless that is the first and has an `at`.
    int attempts = 0;
    int restartsAsked = 0;
  };

  struct Delayed {
    Instant due = kNever;
    std::optional<int64_t> at;  ///< If set, the wall clock alone decides, and `due` is a guess.
  };

  /// `killPatience` is the time from Kill to Abandon.
  Lifecycle(const Recipe& recipe, Millis killPatience, const Start& start);

  /// The task has been edited. Before the first attempt its delay now ends at `due`; later only its
  /// time limits change, which count from the attempt's start. A stop that was asked for stands.
  void revise(const Recipe& recipe, Instant due);
  /// The delay is over before its deadline, since the machine has slept.
  void delayEnded(Instant time);
  /// No attempt could be made. A shortage that may pass is waited out, and uses up no retry. For a
  /// service that has run before, anything else counts as an attempt that failed.
  void startFailed(const Error& error, Instant time);
  void attemptBegan();
  /// The command is running, and the timeout with it.
  void commandStarted(Instant time);
  void commandReady();
  void commandEnded(const Outcome& outcome);
  void outputEnded();
  /// While it is found out how a command ended, it cannot time out.
  void holdTimeout(bool held);
  /// Something of the attempt lives on, so that another would run the command twice at once.
  void ruleOutRetries() { leftSurvivors_ = true; }
  /// The attempt has taken input that no other could get again.
  void inputSpent() { inputSpent_ = true; }
  /// Terminate, Kill or Abandon has been carried out. The time that this took is not taken from
  /// the grace or the patience.
  void signalled(Instant time);
  /// `survivors` names the processes that would not die.
  void processesGone(std::string survivors = {});
  /// Ends the task with the reason and error of `cause`, whatever its command then does.
  void stop(const Outcome& cause, Instant time, std::optional<Millis> grace = {});
  /// Ends the attempt, or the pause after one, and begins the next at once. A stop wins over it.
  void restart(Instant time);
  /// A watched file has changed. As restart(), but after `pause`, and with all retries to come.
  void filesChanged(Instant time, Millis pause = 0ms);

  /// `wallTime` is what unixMillis() says at `time`.
  Action next(Instant time, int64_t wallTime = 0);

  /// Once for each attempt that has ended with another to follow. It has an error if it failed.
  std::optional<Outcome> takeRepeatedAttempt() { return std::exchange(repeated_, std::nullopt); }

  [[nodiscard]] Instant deadline() const;
  /// How long the command may be silent. Nothing unless it is at work.
  [[nodiscard]] std::optional<Millis> idleTimeout() const;
  [[nodiscard]] bool passedMemoryLimit() const {
    return stop_ && stop_->cause.reason == Reason::Memory;
  }
  /// The delay before the next attempt. It is never due if there is none.
  [[nodiscard]] Delayed delay() const { return in<Delayed>() ? as<Delayed>() : Delayed{}; }
  [[nodiscard]] Phase phase() const;
  [[nodiscard]] int attempt() const { return attempt_; }
  /// How many attempts use up no retry: those that restart() has ended, and all before a change.
  [[nodiscard]] int restartsAsked() const { return restartsAsked_; }
  /// No attempt is under way, and one is still to come.
  [[nodiscard]] bool awaitsAttempt() const { return (in<Delayed>() || in<Due>()) && !stop_; }
  /// The next attempt comes only after a change, or a restart by hand.
  [[nodiscard]] bool awaitsChange() const {
    return in<Delayed>() && !stop_ && attempt_ > 0 && as<Delayed>().due == kNever;
  }
  /// Why the last attempt failed, until the next begins.
  [[nodiscard]] const std::optional<std::string>& attemptError() const { return attemptError_; }
  [[nodiscard]] bool wantsAttempt() const { return in<Due>() && !stop_; }
  [[nodiscard]] bool running() const { return in<Running>(); }
  [[nodiscard]] bool stopping() const { return in<Terminating>() || killing(); }
  [[nodiscard]] bool killing() const { return in<Killing>(); }
  [[nodiscard]] const Outcome& outcome() const { return as<Finished>().outcome; }

 private:
  /// What is known of an attempt, from its beginning until its processes are gone.
  struct Run {
    std::optional<Instant> started;
    bool ready = false;
    bool restartAsked = false;
    std::optional<Millis> pauseForChange;  ///< Set if a change has asked for that.
    std::optional<Outcome> end;
    std::optional<std::string> survivors;  ///< Set once no process is worth waiting for.
  };
  struct Due {};
  struct Running : Run {
    Instant timeout = kNever;
    Instant readyTimeout = kNever;
    bool timeoutHeld = false;
    bool outputEnded = false;
  };
  struct Terminating : Run {
    Instant since;
    Instant killAt;
  };
  struct Killing : Run {
    Instant abandonAt;
  };
  struct Finished {
    Outcome outcome;
  };
  struct Stop {
    Outcome cause;
    Instant killAt = kNever;
  };

  template <typename State>
  [[nodiscard]] bool in() const {
    return std::holds_alternative<State>(state_);
  }
  template <typename State>
  [[nodiscard]] const State& as() const {
    return std::get<State>(state_);
  }
  /// Null in a state that has no attempt.
  Run* run();

  // The transitions of the table.
  Action becomeDue(Instant time);
  Action cancel(Instant time);
  Action timeOut(Instant time);
  Action terminate(Instant time);
  Action kill(Instant time);
  Action abandon(Instant time);
  Action conclude(Instant time);

  /// Goes on from an attempt that has ended with `outcome`.
  Action moveOn(const Run& last, Outcome outcome, Instant time);
  [[nodiscard]] Outcome stoppedOutcome(const Run& run) const;

  std::optional<Millis> timeout_;
  std::optional<Millis> idleTimeout_;
  Millis grace_;
  Millis killPatience_;
  std::optional<Millis> readyTimeout_;
  bool tellsReadiness_;
  bool isService_;
  bool watches_;
  RestartPolicy policy_;
  ShortageBackOff shortage_;

  std::variant<Delayed, Due, Running, Terminating, Killing, Finished> state_;
  std::optional<Stop> stop_;  ///< One that was asked for, in whichever state.
  std::optional<Outcome> repeated_;
  std::optional<std::string> attemptError_;
  int attempt_;
  bool hasForked_ = false;  ///< Under this supervisor.
  int restartsAsked_;
  bool leftSurvivors_ = false;
  bool inputSpent_ = false;
};

}  // namespace bg
