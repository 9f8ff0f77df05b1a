#include <poll.h>
#include <sys/wait.h>

#include "runtime/process/reaping.hpp"
#include "runtime/supervisor/supervisor.hpp"
#include "store/base/format.hpp"
#include "store/base/quantities.hpp"

// What a supervisor waits for, and what each event means to the life cycle.

namespace bg {

void Supervisor::awaitEvents() {
  if (attempt_ && attempt_->execution().state().accepted) confirmLaunch();
  delay_.set(life_.delayEnd(), life_.attempt() == 0 ? assignment_.recipe.at : std::nullopt);
  // While a reader is behind, the command waits at its pipe.
  const bool relays = attempt_ && !holds_.waiting();
  std::vector<pollfd> sources{{signals_.descriptor(), POLLIN, 0},
                              {lifeline_->descriptor(), POLLIN, 0},
                              {relays ? attempt_->outputDescriptor(Stream::Out) : -1, POLLIN, 0},
                              {relays ? attempt_->outputDescriptor(Stream::Err) : -1, POLLIN, 0},
                              {attempt_ ? attempt_->execution().newsDescriptor() : -1, POLLIN, 0},
                              {delay_.descriptor(), POLLIN, 0},
                              starter_.input().source(),
                              {holds_.descriptor(), POLLIN, 0}};
  const size_t own = sources.size();
  witness_.addSources(sources);
  const Instant deadline = std::min({life_.deadline(), rowDue(), holds_.deadline(), waitingStopDue_,
                                     ready_ ? ready_->deadline() : kNever});
  poll(sources.data(), sources.size(), pollTimeout(deadline));

  if (sources[6].revents != 0) starter_.input().relay();
  if (sources[5].revents != 0) life_.delayEnded(now());
  if (sources[4].revents != 0) attempt_->execution().readNews();
  if (sources[2].revents != 0 || sources[3].revents != 0) relayOutput();
  if (sources[1].revents != 0) takeRequests();
  if (sources[0].revents != 0) takeSignals();
  takeNews();
  if (now() >= waitingStopDue_ || life_.phase() != Phase::Active) stopNow();
  if (witness_.takeEvents(std::span(sources).subspan(own))) {
    reviewDue_ = true;
    if (attempt_) attempt_->passOnReview();  // A neighbour's slots may have come free.
  }
}

void Supervisor::relayOutput() {
  const int64_t before = output_.counts().written;
  attempt_->relayOutput(output_);
  if (confirmed_ && output_.counts().written != before) launcher_.ring();
  if (ready_ && life_.running()) ready_->takeOutput(attempt_->outputEnded());
  if (output_.capPassed()) stopAtCap();
}

void Supervisor::stopAtCap() {
  life_.stop({Reason::OutputCap, formatted("Output passed the limit of {} set by --max-output",
                                           sizeText(assignment_.recipe.maxOutput))},
             now());
}

void Supervisor::takeRequests() {
  while (const std::optional<Request> request = lifeline_->take()) {
    if (request->kind == Request::Kind::Stop || request->kind == Request::Kind::Shutdown) {
      takeStop(*request);
    } else if (request->kind == Request::Kind::Restart) {
      life_.restart(now());
    } else if (request->kind == Request::Kind::CapPassed) {
      stopAtCap();
    } else {
      reviewDue_ = true;
      if (attempt_) attempt_->passOnReview();
    }
  }
}

void Supervisor::takeStop(const Request& request) {
  stopNow();
  waitingStop_ = request;
  if (request.turnMs <= 0 || life_.phase() != Phase::Active) return stopNow();
  waitingStopDue_ = now() + Millis(request.turnMs);
  reviewDue_ = true;
}

void Supervisor::stopNow() {
  const std::optional<Request> request = std::exchange(waitingStop_, std::nullopt);
  waitingStopDue_ = kNever;
  if (!request) return;
  life_.stop(
      stoppedOnRequest(request->kind == Request::Kind::Shutdown ? Reason::Shutdown : Reason::User),
      now(), request->graceMs < 0 ? std::nullopt : std::optional(Millis(request->graceMs)));
}

void Supervisor::takeSignals() {
  while (const std::optional<int> number = signals_.take()) {
    if (*number == SIGCHLD) {
      reapChildren();
    } else if ((*number == SIGTERM || *number == SIGHUP) && durableState_.interrupt()) {
      life_.stop(
          {Reason::Lost, "Lost: its supervisor got " + signalName(*number) + ", as at a shutdown"},
          now());
    } else if (*number != SIGIO) {
      life_.stop({Reason::User, "Killed by " + signalName(*number) + " to its supervisor"}, now());
    }
  }
}

void Supervisor::reapChildren() {
  int status = 0;
  for (int pid = 0; (pid = reapChild(status)) > 0;) {
    // The output's end usually comes with the exit; seeing both now skips a draining phase.
    if (attempt_ && attempt_->reaped(pid, status)) relayOutput();
    if (witness_.reaped(pid)) reviewDue_ = true;
    if (ready_) ready_->reaped(pid, status);
    if (stop_) stop_->reaped(pid, status);
  }
  takeNews();
  if (life_.stopping()) checkRemains();
}

void Supervisor::takeNews() {
  if (!attempt_) return;
  const Execution::State& state = attempt_->execution().state();
  if (state.started) {
    life_.commandStarted(now());
    if (!startTime_) startTime_ = unixMillis();
  }
  life_.holdTimeout(state.judging);
  if (state.leftSurvivors) life_.ruleOutRetries();
  if (const std::optional<Outcome> end = attempt_->takeEnd()) {
    life_.commandEnded(*end);
    // Only with 0 or 1 does a runner say that no item is left running.
    if (assignment_.recipe.batch && end->reason != Reason::StartFailed && !state.endedByCluster &&
        end->exitCode.value_or(2) > 1) {
      durableState_.interrupt();
      life_.stop({Reason::Lost, "Lost: a process that ran its items died"}, now());
    }
  }
  if (starter_.input().spent()) life_.inputSpent();
  // A batch's runner writes the output, and waits for its readers itself.
  const bool withinCap = assignment_.recipe.batch || holds_.makeRoom(output_);
  if (withinCap && attempt_->outputEnded()) life_.outputEnded();
  watchReadiness();
}

void Supervisor::watchReadiness() {
  if (!ready_) return;
  if (!life_.running()) return ready_->stopTrying();
  ready_->advance();
  if (ready_->readyTime()) life_.commandReady();
}

void Supervisor::checkRemains() {
  if (life_.killing()) attempt_->execution().kill();
  if (attempt_->execution().gone()) endStop({});
}

void Supervisor::endStop(std::string survivors) {
  attempt_->finishOutput(output_);
  if (starter_.input().spent()) life_.inputSpent();
  life_.processesGone(std::move(survivors));
}

}  // namespace bg
