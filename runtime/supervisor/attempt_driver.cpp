#include "runtime/supervisor/attempt_driver.hpp"

#include "runtime/output/warning_log.hpp"
#include "runtime/process/reaping.hpp"

namespace bg {

Lifecycle::Action AttemptDriver::step() {
  const Lifecycle::Action action = life_.next(now(), unixMillis());
  if (action == Lifecycle::Action::Terminate) {
    if (ready_) ready_->stopTrying();
    if (!askedByOther_) askToEnd();
    life_.signalled(now());
    checkRemains();
  } else if (action == Lifecycle::Action::Kill) {
    checkRemains();
    life_.signalled(now());
  } else if (action == Lifecycle::Action::Abandon) {
    if (const auto survivors = attempt_->execution().abandon()) endStop(*survivors);
    life_.signalled(now());
  } else if (action == Lifecycle::Action::Finish && ready_) {
    ready_->stopTrying();
  }
  return action;
}

std::unique_ptr<Attempt> AttemptDriver::prepare(
    const std::function<std::unique_ptr<Attempt>()>& make) {
  try {
    return make();
  } catch (const Error& error) {
    life_.startFailed(error, now());
    return nullptr;
  }
}

void AttemptDriver::begin(std::unique_ptr<Attempt> attempt, int64_t offset) {
  stopScript_.reset();
  termOwed_ = false;
  ready_.reset();
  attempt_ = std::move(attempt);
  life_.attemptBegan();
  attempt_->begin();
  if (assignment_.recipe.tellsReadiness()) ready_.emplace(assignment_, *attempt_, offset);
  takeNews();
}

void AttemptDriver::await(std::vector<pollfd>& sources, Instant deadline) {
  delay_.set(life_.delay().due, life_.delay().at);
  const bool relays = attempt_ && sinkHasRoom_;
  const size_t others = sources.size();
  sources.insert(sources.end(),
                 {{delay_.descriptor(), POLLIN, 0},
                  {attempt_ ? attempt_->execution().newsDescriptor() : -1, POLLIN, 0},
                  {relays ? attempt_->outputDescriptor(Stream::Out) : -1, POLLIN, 0},
                  {relays ? attempt_->outputDescriptor(Stream::Err) : -1, POLLIN, 0},
                  sinkHasRoom_ ? pollfd{-1, 0, 0} : sink_.roomSource()});
  poll(sources.data(), sources.size(),
       pollTimeout(std::min({deadline, life_.deadline(), ready_ ? ready_->deadline() : kNever})));
  const auto happened = [&](size_t own) { return sources[others + own].revents != 0; };
  if (happened(0)) {
    delay_.set(kNever);
    life_.delayEnded(now());
  }
  if (happened(1)) attempt_->execution().readNews();
  if (happened(2) || happened(3)) relayOutput();
  sources.resize(others);
}

void AttemptDriver::relayOutput() {
  attempt_->relayOutput(sink_, false);
  if (ready_ && life_.running()) ready_->takeOutput(attempt_->outputEnded());
}

void AttemptDriver::takeNews() {
  if (!attempt_) return;
  const Execution::State& state = attempt_->state();
  if (state.started) life_.commandStarted(now());
  life_.holdTimeout(state.judging);
  if (state.leftSurvivors) life_.ruleOutRetries();
  if (const std::optional<Outcome> end = attempt_->takeEnd()) life_.commandEnded(*end);
  sinkHasRoom_ = sink_.makeRoom();
  if (sinkHasRoom_ && attempt_->outputEnded()) life_.outputEnded();
  if (!ready_) return;
  if (!life_.running()) return ready_->stopTrying();
  ready_->advance();
  if (ready_->readyTime()) life_.commandReady();
}

void AttemptDriver::reapChildren(const std::function<void(int)>& also) {
  int status = 0;
  for (int pid = 0; (pid = reapChild(status)) > 0;) {
    // The output's end usually comes with the exit; seeing both now skips a draining phase.
    if (attempt_ && attempt_->reaped(pid, status)) relayOutput();
    if (also) also(pid);
    if (ready_) ready_->reaped(pid, status);
    if (const auto end = stopScript_ ? stopScript_->reaped(pid, status) : std::nullopt) {
      stopScript_.reset();
      if (end->error) stopScriptFailed(*end->error);
    }
    // Once the command has ended, what is left of it gets TERM.
    if (termOwed_ && !stopScript_ && attempt_->state().ended) signal(SIGTERM);
  }
  takeNews();
  if (life_.stopping()) checkRemains();
}

void AttemptDriver::askToEnd() {
  const Recipe& recipe = assignment_.recipe;
  stopScript_.reset();
  termOwed_ = true;
  if (attempt_->state().ended) return signal(SIGTERM);
  if (!recipe.stopScript) return sendStopSignal();
  try {
    signal(SIGCONT);  // A paused command could not obey.
    stopScript_.emplace(ChildRole::StopScript, assignment_, *attempt_, *recipe.stopScript);
  } catch (const Error& error) {
    stopScriptFailed(error.what());
  }
}

void AttemptDriver::stopScriptFailed(const std::string& cause) {
  logWarning(Home(assignment_.home), assignment_.id, "The --stop-cmd script failed: " + cause);
  sendStopSignal();
}

void AttemptDriver::sendStopSignal() {
  const int number = assignment_.recipe.stopSignal.value_or(SIGTERM);
  if (!assignment_.recipe.stopsMainFirst) return signal(number);
  attempt_->execution().askMainToEnd(number);
}

void AttemptDriver::signal(int number) {
  if (number == SIGTERM) termOwed_ = false;
  attempt_->execution().askToEnd(number);
}

void AttemptDriver::checkRemains() {
  if (life_.killing()) attempt_->execution().kill();
  if (attempt_->execution().gone()) endStop({});
}

void AttemptDriver::endStop(std::string survivors) {
  attempt_->relayOutput(sink_, true);
  sinkHasRoom_ = sink_.makeRoom();
  life_.processesGone(std::move(survivors));
}

}  // namespace bg
