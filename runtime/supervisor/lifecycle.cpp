#include "runtime/supervisor/lifecycle.hpp"

#include <array>

#include "store/base/format.hpp"
#include "store/base/quantities.hpp"
#include "store/model/piped_input.hpp"

namespace bg {
namespace {

/// Whether a stop for this reason is of one attempt, so that another may follow.
bool endsOnlyAttempt(Reason reason) {
  return reason == Reason::Timeout || reason == Reason::Memory;
}

/// Which cause stands when several ask for a stop.
int rankOf(Reason reason) {
  if (reason == Reason::Shutdown) return 3;
  if (reason == Reason::User) return 2;
  return endsOnlyAttempt(reason) ? 0 : 1;
}

}  // namespace

Lifecycle::Action Lifecycle::next(Instant time, int64_t wallTime) {
  // Of the events that hold, the leftmost that the state answers is taken. Two transitions are the
  // driver's own: attemptBegan() leads to Running, and startFailed() back to Delayed or to a stop.
  using L = Lifecycle;
  using Row = std::array<Action (L::*)(Instant), 5>;
  // clang-format off
  static constexpr std::array<Row, 5> kTable{{
      //                 gone          stop           restart        done          deadline
      /* Delayed     */ {nullptr,      &L::cancel,    nullptr,       nullptr,      &L::becomeDue},
      /* Due         */ {nullptr,      &L::cancel,    nullptr,       nullptr,      nullptr},
      /* Running     */ {nullptr,      &L::terminate, &L::terminate, &L::conclude, &L::timeOut},
      /* Terminating */ {&L::conclude, nullptr,       nullptr,       nullptr,      &L::kill},
      /* Killing     */ {&L::conclude, nullptr,       nullptr,       nullptr,      &L::abandon}}};
  // clang-format on
  if (in<Finished>()) return Action::Finish;
  if (auto* delayed = std::get_if<Delayed>(&state_); delayed != nullptr && delayed->at) {
    delayed->due = time + Millis(*delayed->at - wallTime);
  }
  const Run* const current = run();
  const bool gone = current != nullptr && current->survivors;
  const bool ended = current != nullptr && current->end;
  // What a service leaves behind may hold its port, and so is stopped before the next attempt.
  const bool restart =
      current != nullptr &&
      (current->restartAsked ||
       (current->end && (watches_ || policy_.restartsAfter(*current->end, attempt_ == 1))));
  const bool done = ended && running() && as<Running>().outputEnded;
  const std::array holds{gone, stop_.has_value(), restart, done, time >= deadline()};
  for (size_t event = 0; event < holds.size(); ++event) {
    const auto transition = kTable.at(state_.index()).at(event);
    if (holds.at(event) && transition != nullptr) return (this->*transition)(time);
  }
  return Action::Wait;
}

Lifecycle::Action Lifecycle::becomeDue(Instant /*time*/) {
  state_ = Due{};
  return Action::Ready;
}

Lifecycle::Action Lifecycle::cancel(Instant time) {
  // An earlier attempt may have left detached processes.
  if (hasForked_) return terminate(time);
  state_ = Finished{stop_.value().cause};
  return Action::Finish;
}

Lifecycle::Action Lifecycle::timeOut(Instant time) {
  stop({Reason::Timeout, as<Running>().readyTimeout < as<Running>().timeout
                             ? "Not ready after " + durationText(readyTimeout_.value_or(0ms))
                             : "Timed out after " + durationText(timeout_.value_or(0ms))},
       time);
  return terminate(time);
}

Lifecycle::Action Lifecycle::terminate(Instant time) {
  state_ = Terminating{running() ? *run() : Run{}, time, stop_ ? stop_->killAt : time + grace_};
  return Action::Terminate;
}

Lifecycle::Action Lifecycle::kill(Instant time) {
  state_ = Killing{*run(), time + killPatience_};
  return Action::Kill;
}

Lifecycle::Action Lifecycle::abandon(Instant time) {
  signalled(time);
  return Action::Abandon;
}

Lifecycle::Action Lifecycle::conclude(Instant time) {
  const Run last = *run();
  return moveOn(last, running() ? last.end.value() : stoppedOutcome(last), time);
}

Lifecycle::Action Lifecycle::moveOn(const Run& last, Outcome outcome, Instant time) {
  const bool isFinal = leftSurvivors_ || (stop_ && !endsOnlyAttempt(stop_->cause.reason));
  const bool healthy = last.started && time - *last.started >= RestartPolicy::kHealthyRun &&
                       (last.ready || !tellsReadiness_);
  std::optional<Instant> due;
  if (!isFinal && last.restartAsked) {
    policy_.startAfresh(healthy);
    restartsAsked_ = last.pauseForChange ? attempt_ : restartsAsked_ + 1;
    due = time + last.pauseForChange.value_or(0ms);
  } else if (!isFinal) {
    const auto pause =
        policy_.pauseAfter(outcome, attempt_ - restartsAsked_, attempt_ == 1, healthy);
    if (pause || watches_) due = pause ? time + *pause : kNever;
  }
  if (due && !inputSpent_) {
    repeated_ = last.restartAsked ? Outcome{} : outcome;
    attemptError_ = repeated_->error;
    state_ = Delayed{*due};
    stop_.reset();
    return Action::Wait;
  }
  if (due && outcome.error) *outcome.error += formatted("; not run again: {}", kPipeRemedy);
  state_ = Finished{std::move(outcome)};
  return Action::Finish;
}

Outcome Lifecycle::stoppedOutcome(const Run& run) const {
  Outcome outcome{Reason::User, "Killed for a restart"};
  if (stop_) {
    outcome = stop_->cause;
  } else if (run.end && !run.restartAsked) {
    outcome = *run.end;
  }
  // Exit code 0 is kept for tasks that completed, since scripts judge by it.
  if (run.end && run.end->exitCode != 0) {
    outcome.exitCode = run.end->exitCode;
    outcome.signal = run.end->signal;
  }
  if (outcome.error && run.survivors && !run.survivors->empty())
    *outcome.error += "; " + *run.survivors;
  return outcome;
}

Lifecycle::Lifecycle(const Recipe& recipe, Millis killPatience, const Start& start)
    : timeout_(recipe.timeout),
      idleTimeout_(recipe.idleTimeout),
      grace_(recipe.grace),
      killPatience_(killPatience),
      readyTimeout_(recipe.readyTimeout),
      tellsReadiness_(recipe.tellsReadiness()),
      isService_(recipe.isService()),
      watches_(!recipe.watched.empty()),
      policy_(recipe),
      state_(Due{}),
      attempt_(start.attempts),
      restartsAsked_(start.restartsAsked) {
  const std::optional<int64_t> at = attempt_ == 0 ? recipe.at : std::nullopt;
  if (start.due || at) state_ = Delayed{start.due.value_or(kNever), at};
}

Lifecycle::Run* Lifecycle::run() {
  if (running()) return std::get_if<Running>(&state_);
  if (killing()) return std::get_if<Killing>(&state_);
  return std::get_if<Terminating>(&state_);
}

void Lifecycle::revise(const Recipe& recipe, Instant due) {
  if (attempt_ == 0 && awaitsAttempt()) *this = Lifecycle(recipe, killPatience_, {due});
  timeout_ = recipe.timeout;
  idleTimeout_ = recipe.idleTimeout;
  readyTimeout_ = recipe.readyTimeout;
  auto* state = std::get_if<Running>(&state_);
  if (state == nullptr || !state->started) return;
  state->timeout = timeout_ ? *state->started + *timeout_ : kNever;
  state->readyTimeout = readyTimeout_ && !state->ready ? *state->started + *readyTimeout_ : kNever;
}

void Lifecycle::delayEnded(Instant time) {
  if (auto* state = std::get_if<Delayed>(&state_)) state->due = std::min(state->due, time);
}

void Lifecycle::startFailed(const Error& error, Instant time) {
  const std::optional<Millis> pause = shortage_.pauseAfter(error);
  const Outcome failure{Reason::StartFailed, error.what(), 126};
  if (pause) {
    state_ = Delayed{time + *pause};
  } else if (isService_ && attempt_ > 0) {
    ++attempt_;
    shortage_ = {};
    moveOn({}, failure, time);
  } else {
    stop(failure, time);
  }
}

void Lifecycle::attemptBegan() {
  ++attempt_;
  hasForked_ = true;
  attemptError_.reset();
  shortage_ = {};
  state_ = Running{};
}

void Lifecycle::commandStarted(Instant time) {
  auto* state = std::get_if<Running>(&state_);
  if (state == nullptr || state->started) return;
  state->started = time;
  if (timeout_) state->timeout = time + *timeout_;
  if (readyTimeout_) state->readyTimeout = time + *readyTimeout_;
}

void Lifecycle::commandReady() {
  if (auto* state = std::get_if<Running>(&state_)) {
    state->ready = true;
    state->readyTimeout = kNever;
  }
}

void Lifecycle::commandEnded(const Outcome& outcome) {
  if (Run* current = run()) current->end = outcome;
}

void Lifecycle::outputEnded() {
  if (auto* state = std::get_if<Running>(&state_)) state->outputEnded = true;
}

void Lifecycle::holdTimeout(bool held) {
  if (auto* state = std::get_if<Running>(&state_)) state->timeoutHeld = held;
}

void Lifecycle::signalled(Instant time) {
  if (auto* state = std::get_if<Terminating>(&state_)) state->killAt += time - state->since;
  if (auto* state = std::get_if<Killing>(&state_)) state->abandonAt = time + killPatience_;
}

void Lifecycle::processesGone(std::string survivors) {
  if (!survivors.empty()) ruleOutRetries();
  if (stopping()) run()->survivors = std::move(survivors);
}

void Lifecycle::stop(const Outcome& cause, Instant time, std::optional<Millis> grace) {
  const Instant killAt = time + grace.value_or(grace_);
  if (!stop_) stop_ = Stop{cause};
  if (rankOf(cause.reason) > rankOf(stop_->cause.reason)) stop_->cause = cause;
  stop_->killAt = std::min(stop_->killAt, killAt);
  if (auto* state = std::get_if<Terminating>(&state_))
    state->killAt = std::min(state->killAt, killAt);
}

void Lifecycle::restart(Instant time) {
  if (awaitsChange()) return filesChanged(time);
  if (Run* current = run()) current->restartAsked = true;
  if (attempt_ > 0) delayEnded(time);
}

void Lifecycle::filesChanged(Instant time, Millis pause) {
  if (Run* current = run()) {
    current->restartAsked = true;
    current->pauseForChange = pause;
  } else if (attempt_ > 0) {
    policy_.startAfresh();
    restartsAsked_ = attempt_;
    delayEnded(time + pause);
  }
}

Instant Lifecycle::deadline() const {
  if (in<Terminating>()) return as<Terminating>().killAt;
  if (killing()) return as<Killing>().abandonAt;
  if (!running() || as<Running>().timeoutHeld) return delay().due;
  return std::min(as<Running>().timeout, as<Running>().readyTimeout);
}

std::optional<Millis> Lifecycle::idleTimeout() const {
  const bool atWork = running() && as<Running>().started && !as<Running>().timeoutHeld;
  return atWork ? idleTimeout_ : std::nullopt;
}

Phase Lifecycle::phase() const {
  if (stopping()) return Phase::Stopping;
  if (!running() || !as<Running>().started) return Phase::Waiting;
  return as<Running>().end ? Phase::Draining : Phase::Active;
}

}  // namespace bg
