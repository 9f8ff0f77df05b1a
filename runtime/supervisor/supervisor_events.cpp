#include "runtime/process/tree.hpp"
#include "runtime/supervisor/supervisor.hpp"
#include "store/base/format.hpp"
#include "store/base/quantities.hpp"
#include "store/base/text.hpp"
#include "store/model/piped_input.hpp"

// What a supervisor waits for, and what each event means to the life cycle.

namespace bg {

void Supervisor::awaitEvents() {
  const bool accepted = driver_.attempt() != nullptr && driver_.attempt()->state().accepted;
  if (accepted || recorded_.attemptError) confirmLaunch();
  std::vector<pollfd> sources{{signals_.descriptor(), POLLIN, 0},
                              {lifeline_->descriptor(), POLLIN, 0},
                              input_.source(),
                              {changes_ ? changes_->descriptor() : -1, POLLIN, 0}};
  const size_t own = sources.size();
  witness_.addSources(sources);
  driver_.await(sources,
                std::min({rowDue(), holds_.deadline(), waitingStopDue_, alerts_.deadline()}));

  if (sources[2].revents != 0) input_.relay();
  if (sources[1].revents != 0) takeRequests();
  if (sources[0].revents != 0) takeSignals();
  if (sources[3].revents != 0) takeChanges();
  driver_.takeNews();
  takeNews();
  if (now() >= waitingStopDue_ || life_.phase() != Phase::Active) stopNow();
  // A neighbour's slots may have come free.
  if (witness_.takeEvents(std::span(sources).subspan(own))) askForReview();
}

void Supervisor::take(OutputChannel& channel, Stream stream, bool /*last*/) {
  output_.label({.stream = stream});
  channel.relayTo(output_);
}

void Supervisor::takeTerminal(TaskTerminal& terminal, bool last) {
  output_.label({.stream = Stream::Out});
  if (last) return terminal.finish(output_);
  if (TerminalOutput* output = terminal.output()) output->relayTo(output_);
}

bool Supervisor::makeRoom() {
  // A batch's runner writes the output, and waits for its readers itself.
  return assignment_.recipe.batch || holds_.makeRoom(output_);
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
    } else if (request->kind == Request::Kind::Reported) {
      alerts_.silence().noteActivity();
      driver_.noteActivity();
      signalRunner(kRunnerReportSignal);
    } else if (request->kind == Request::Kind::Alerted) {
      alertHook_.ring(assignment_);
    } else if (request->kind == Request::Kind::Paused || request->kind == Request::Kind::Resumed) {
      notePauseOnCluster(request->kind == Request::Kind::Paused);
    } else {
      askForReview();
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
      driver_.reapChildren([this](int pid) { reviewDue_ |= witness_.reaped(pid); });
      takeNews();
    } else if ((*number == SIGTERM || *number == SIGHUP) && durableState_.interrupt()) {
      row_.noteShutdown();
      life_.stop(
          {Reason::Lost, "Lost: its supervisor got " + signalName(*number) + ", as at a shutdown"},
          now());
    } else if (*number != SIGIO) {
      life_.stop({Reason::User, "Killed by " + signalName(*number) + " to its supervisor"}, now());
    }
  }
}

void Supervisor::takeChanges() {
  if (!changes_) return;
  const Burst burst = changes_->take();
  if (burst.error) {
    changes_.reset();
    return life_.stop({Reason::Lost, burst.error}, now());
  }
  if (driver_.attempt() == nullptr) return life_.filesChanged(now());
  const LoopGuard::Verdict verdict = loopGuard_.judge(burst, filesBeingWritten(assignment_.id));
  if (verdict.ownFile) {
    remark(formatted(
        "The task itself writes {}, which it watches. Its own writes no longer restart it",
        visible(*verdict.ownFile)));
  }
  if (!verdict.restartAfter) return;
  if (input_.spent()) return remark(formatted("Not restarted for a change: {}", kPipeRemedy));
  life_.filesChanged(now(), *verdict.restartAfter);
}

void Supervisor::remark(const std::string& text) {
  output_.label({.stream = Stream::Err});
  output_.append(formatted("bg: {}\n", text));
}

void Supervisor::takeNews() {
  const Attempt* attempt = driver_.attempt();
  if (attempt == nullptr) return;
  const Execution::State& state = attempt->state();
  if (state.started && !startTime_) startTime_ = unixMillis();
  const int64_t written = output_.counts().written;
  if (std::exchange(announced_, written) != written && confirmed_) launcher_.ring();
  if (output_.capPassed()) stopAtCap();
  // Only with 0 or 1 does a runner say that no item is left running.
  if (assignment_.recipe.batch && state.ended && state.ended->reason != Reason::StartFailed &&
      !state.endedByCluster && state.ended->exitCode.value_or(2) > 1) {
    durableState_.interrupt();
    life_.stop({Reason::Lost, "Lost: a process that ran its items died"}, now());
  }
}

void Supervisor::askForReview() {
  reviewDue_ = true;
  signalRunner(kRunnerReviewSignal);
}

void Supervisor::notePauseOnCluster(bool paused) {
  driver_.notePaused(paused);
  for (const Process& process : ownDescendants(assignment_.id)) {
    if (process.name == kLaneName) process.signal(paused ? kLanePauseSignal : SIGCONT);
  }
}

void Supervisor::signalRunner(int number) const {
  if (!assignment_.recipe.batch || driver_.attempt() == nullptr) return;
  if (const std::optional<int> runner = driver_.attempt()->child()) kill(*runner, number);
}

}  // namespace bg
