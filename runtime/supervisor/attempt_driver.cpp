#include "runtime/supervisor/attempt_driver.hpp"

#include "runtime/execution/oom_killer.hpp"
#include "runtime/output/warning_log.hpp"
#include "runtime/process/reaping.hpp"
#include "store/base/quantities.hpp"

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
  began_ = now();
  paused_ = false;
  idle_.setLimit(std::nullopt);
  life_.attemptBegan();
  attempt_->begin();
  if (assignment_.recipe.tellsReadiness()) ready_.emplace(assignment_, *attempt_, offset);
  takeNews();
}

void AttemptDriver::await(std::vector<pollfd>& sources, Instant deadline) {
  delay_.set(life_.delay().due, life_.delay().at);
  const bool relays = attempt_ && sinkHasRoom_;
  idle_.setLimit(relays && !paused_ ? life_.idleTimeout() : std::nullopt);
  const bool idleTooLong = now() >= idle_.deadline();
  const MemoryLimit* memory = activeMemoryLimit();
  const Instant sampleDue = memory != nullptr ? memory->deadline() : kNever;
  const size_t others = sources.size();
  sources.insert(sources.end(),
                 {{delay_.descriptor(), POLLIN, 0},
                  {attempt_ ? attempt_->execution().newsDescriptor() : -1, POLLIN, 0},
                  {relays ? attempt_->outputDescriptor(Stream::Out) : -1, POLLIN, 0},
                  {relays ? attempt_->outputDescriptor(Stream::Err) : -1, POLLIN, 0},
                  sinkHasRoom_ ? pollfd{-1, 0, 0} : sink_.roomSource(),
                  memory != nullptr ? memory->source() : pollfd{-1, 0, 0}});
  const int events =
      poll(sources.data(), sources.size(),
           pollTimeout(std::min({deadline, life_.deadline(), ready_ ? ready_->deadline() : kNever,
                                 idle_.deadline(), sampleDue})));
  const auto happened = [&](size_t own) { return sources[others + own].revents != 0; };
  if (happened(0)) {
    delay_.set(kNever);
    life_.delayEnded(now());
  }
  if (happened(1)) attempt_->execution().readNews();
  if (happened(2) || happened(3)) relayOutput();
  if (happened(5) || now() >= sampleDue) checkMemory();
  // Only once nothing waits to be read: this process may have been held up or paused itself.
  if (const auto hang = idleTooLong && events == 0 ? idle_.look(assignment_.id) : std::nullopt)
    life_.stop(*hang, now());
  sources.resize(others);
}

MemoryLimit* AttemptDriver::activeMemoryLimit() const {
  const bool atWork = life_.running() || (life_.stopping() && !life_.killing());
  return atWork ? attempt_->memoryLimit() : nullptr;
}

void AttemptDriver::checkMemory() {
  MemoryLimit* memory = activeMemoryLimit();
  if (memory == nullptr) return;
  const std::optional<Outcome> excess = memory->look();
  if (memory->peak() > memoryPeak_.value_or(0)) memoryPeak_ = memory->peak();
  if (!excess) return;
  // With no grace, in which it would only grow.
  attempt_->execution().kill();
  life_.stop(*excess, now(), 0ms);
}

void AttemptDriver::takeEnd(Outcome end) {
  checkMemory();
  const Recipe& recipe = assignment_.recipe;
  if (end.reason == Reason::Memory && recipe.memory) {
    end.error = formatted("{}, and the limit set by --memory is {}", end.error.value_or(""),
                          sizeText(*recipe.memory));
  } else if (metOomKiller(end)) {
    end.error = end.error.value_or("") + "; the kernel's OOM killer chose a process of this task";
  }
  life_.commandEnded(end);
}

bool AttemptDriver::metOomKiller(const Outcome& end) const {
  const bool killed = end.signal == "SIGKILL" || end.exitCode == 128 + SIGKILL;
  if (!killed || !life_.running() || assignment_.recipe.slurm) return false;
  const MemoryLimit* memory = attempt_->memoryLimit();
  // A batch's items share their scope.
  return (memory != nullptr && memory->sawOomKill()) ||
         (memory == nullptr && !assignment_.recipe.batch && oomKillInOwnScope(assignment_.id)) ||
         oomKillIsLogged(attempt_->state().placement.pid.value_or(0), began_);
}

void AttemptDriver::relayOutput() {
  idle_.noteActivity();
  attempt_->relayOutput(sink_, false);
  if (ready_ && life_.running()) ready_->takeOutput(attempt_->outputEnded());
}

void AttemptDriver::takeNews() {
  if (!attempt_) return;
  const Execution::State& state = attempt_->state();
  if (state.started) life_.commandStarted(now());
  life_.holdTimeout(state.judging);
  if (state.leftSurvivors) life_.ruleOutRetries();
  if (const std::optional<Outcome> end = attempt_->takeEnd()) takeEnd(*end);
  sinkHasRoom_ = sink_.makeRoom();
  if (sinkHasRoom_ && attempt_->outputEnded()) life_.outputEnded();
  if (!ready_) return;
  if (!life_.running()) return ready_->stopTrying();
  ready_->advance();
  if (ready_->readyTime()) life_.commandReady();
}

void AttemptDriver::reapChildren(const std::function<void(int)>& also) {
  idle_.notePauses();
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
  if (attempt_->state().ended || life_.passedMemoryLimit()) return signal(SIGTERM);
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
