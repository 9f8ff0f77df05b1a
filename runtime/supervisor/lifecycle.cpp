#include "runtime/supervisor/lifecycle.hpp"

#include "store/base/format.hpp"
#include "store/base/quantities.hpp"
#include "store/model/piped_input.hpp"

namespace bg {
namespace {

/// Which cause stands when several ask for a stop. Only a timeout, the lowest, allows a retry.
int rankOf(Reason reason) {
  if (reason == Reason::Shutdown) return 3;
  if (reason == Reason::User) return 2;
  return reason == Reason::Timeout ? 0 : 1;
}

}  // namespace

Lifecycle::Lifecycle(const Recipe& recipe, Millis killPatience, Instant created)
    : timeout_(recipe.timeout),
      grace_(recipe.grace),
      killPatience_(killPatience),
      readyTimeout_(recipe.readyTimeout),
      tellsReadiness_(recipe.tellsReadiness()),
      policy_(recipe),
      stage_(recipe.delay > 0ms ? Stage::Delayed : Stage::Ready),
      due_(created + recipe.delay) {}

void Lifecycle::revise(const Recipe& recipe, Instant due) {
  if (!awaitsAttempt()) return;
  *this = Lifecycle(recipe, killPatience_, due);
  stage_ = Stage::Delayed;
  due_ = due;
}

void Lifecycle::takeOver(int attempts, Instant due, int restartsAsked) {
  attempt_ = attempts;
  restartsAsked_ = restartsAsked;
  stage_ = Stage::Delayed;
  due_ = due;
}

void Lifecycle::delayEnded(Instant time) {
  if (stage_ == Stage::Delayed) due_ = std::min(due_, time);
}

void Lifecycle::attemptBegan() {
  hasBegun_ = true;
  ++attempt_;
  stage_ = Stage::Running;
  due_ = kNever;
  readyDue_ = kNever;
  started_ = false;
  ready_ = false;
  outputEnded_ = false;
}

void Lifecycle::commandStarted(Instant time) {
  if (stage_ != Stage::Running || started_) return;
  started_ = true;
  startedAt_ = time;
  if (timeout_) due_ = time + *timeout_;
  if (readyTimeout_) readyDue_ = time + *readyTimeout_;
}

void Lifecycle::commandEnded(const Outcome& outcome) {
  if (stage_ == Stage::Running || stopping()) commandEnd_ = outcome;
}

void Lifecycle::processesGone(std::string survivors) {
  if (!survivors.empty()) ruleOutRetries();
  survivors_ = std::move(survivors);
}

void Lifecycle::stop(const Outcome& cause, Instant time, std::optional<Millis> grace) {
  if (!stopCause_ || rankOf(cause.reason) > rankOf(stopCause_->reason)) stopCause_ = cause;
  killAt_ = std::min(killAt_, time + grace.value_or(grace_));
}

void Lifecycle::restart(Instant time) {
  if (attempt_ == 0) return;
  restartAsked_ = running() || stopping();
  delayEnded(time);
}

Lifecycle::Action Lifecycle::next(Instant time) {
  if (stage_ == Stage::Finished) return Action::Finish;
  if (stage_ == Stage::Running) return nextWhileRunning(time);
  return stopping() ? nextWhileStopping(time) : nextWhileWaiting(time);
}

Lifecycle::Action Lifecycle::nextWhileWaiting(Instant time) {
  if (stopCause_) {
    if (!hasBegun_) return conclude(*stopCause_, time);
    // An earlier attempt may have left detached processes.
    return terminate(time);
  }
  if (stage_ == Stage::Ready || time < due_) return Action::Wait;
  stage_ = Stage::Ready;
  return Action::Ready;
}

Lifecycle::Action Lifecycle::nextWhileRunning(Instant time) {
  // What a service leaves behind may hold its port, and so is stopped before the next attempt.
  if (!stopCause_ && (restartAsked_ || (commandEnd_ && policy_.restartsAfter(*commandEnd_)))) {
    killAt_ = time + grace_;
    return terminate(time);
  }
  if (!stopCause_ && commandEnd_ && outputEnded_) return conclude(*commandEnd_, time);
  if (time >= deadline()) {
    stop({Reason::Timeout, readyDue_ < due_
                               ? "Not ready after " + durationText(readyTimeout_.value_or(0ms))
                               : "Timed out after " + durationText(timeout_.value_or(0ms))},
         time);
  }
  return stopCause_ ? terminate(time) : Action::Wait;
}

Lifecycle::Action Lifecycle::terminate(Instant time) {
  stage_ = Stage::Terminating;
  terminateAt_ = time;
  return Action::Terminate;
}

Lifecycle::Action Lifecycle::nextWhileStopping(Instant time) {
  if (survivors_) return conclude(stoppedOutcome(), time);
  if (time < deadline()) return Action::Wait;
  if (killing()) return Action::Abandon;
  stage_ = Stage::Killing;
  due_ = time + killPatience_;
  return Action::Kill;
}

Outcome Lifecycle::stoppedOutcome() const {
  const Outcome forRestart{Reason::User, "Killed for a restart"};
  Outcome outcome =
      stopCause_.value_or(restartAsked_ ? forRestart : commandEnd_.value_or(forRestart));
  // Exit code 0 is kept for tasks that completed, since scripts judge by it.
  if (commandEnd_ && commandEnd_->exitCode != 0) {
    outcome.exitCode = commandEnd_->exitCode;
    outcome.signal = commandEnd_->signal;
  }
  if (outcome.error && survivors_ && !survivors_->empty()) *outcome.error += "; " + *survivors_;
  return outcome;
}

Lifecycle::Action Lifecycle::conclude(Outcome outcome, Instant time) {
  const bool isFinal = leftSurvivors_ || (stopCause_ && stopCause_->reason != Reason::Timeout);
  const bool healthy =
      started_ && time - startedAt_ >= RestartPolicy::kHealthyRun && (ready_ || !tellsReadiness_);
  std::optional<Millis> pause;
  if (!isFinal && std::exchange(restartAsked_, false)) {
    policy_.startAfresh();
    ++restartsAsked_;
    pause = 0ms;
  } else if (!isFinal) {
    pause = policy_.pauseAfter(outcome, attempt_ - restartsAsked_, healthy);
  }
  if (pause && inputSpent_) {
    pause.reset();
    if (outcome.error) *outcome.error += formatted("; not run again: {}", kPipeRemedy);
  }
  if (!pause) {
    outcome_ = std::move(outcome);
    stage_ = Stage::Finished;
    return Action::Finish;
  }
  stage_ = Stage::Delayed;
  due_ = time + *pause;
  killAt_ = kNever;
  commandEnd_.reset();
  stopCause_.reset();
  survivors_.reset();
  return Action::Wait;
}

Instant Lifecycle::deadline() const {
  if (stage_ == Stage::Ready || stage_ == Stage::Finished) return kNever;
  if (stage_ == Stage::Running) return timeoutHeld_ ? kNever : std::min(due_, readyDue_);
  return stage_ == Stage::Terminating ? killAt_ : due_;
}

Phase Lifecycle::phase() const {
  if (stopping()) return Phase::Stopping;
  if (stage_ != Stage::Running || !started_) return Phase::Waiting;
  return commandEnd_ ? Phase::Draining : Phase::Active;
}

}  // namespace bg
