#include "runtime/supervisor/supervisor.hpp"

#include "runtime/delivery/result.hpp"
#include "runtime/output/warning_log.hpp"
#include "runtime/process/sigkill.hpp"
#include "runtime/recovery/kept_outcome.hpp"
#include "runtime/recovery/lost_tasks.hpp"
#include "runtime/supervisor/completion_hook.hpp"
#include "store/model/piped_input.hpp"

namespace bg {
namespace {

// While output is being lost, its count changes with every read.
constexpr Millis kLossReportInterval = 1s;

/// A batch's timeout and retries are those of each item.
Recipe rulesOfWhole(const Recipe& recipe) {
  return recipe.batch ? Recipe{.grace = recipe.grace, .delay = recipe.delay} : recipe;
}

Instant endOfDelay(std::optional<int64_t> notBefore) {
  return now() + Millis(notBefore ? *notBefore - unixMillis() : 0);
}

}  // namespace

sigset_t supervisorSignals() {
  return signalSet({SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGIO});
}

Supervisor::Supervisor(const Assignment& assignment, Handoff& launcher)
    : starter_(assignment, launcher),
      launcher_(launcher),
      home_(assignment.home),
      signals_(supervisorSignals()),
      output_(home_, assignment.id, assignment.recipe,
              revives() ? OutputWriter::File::Existing : OutputWriter::File::New,
              assignment.history.bytesUnsaved),
      lifeline_(std::in_place, home_, assignment.id),
      row_(home_, assignment.id),
      witness_(home_, assignment.id),
      storeWatch_(home_),
      life_(rulesOfWhole(assignment.recipe), kKillPatience, now()),
      startTime_(assignment.history.startTime) {
  if (assignment.recipe.at) life_.takeOver(0, endOfDelay(assignment.recipe.at));
  if (!revives()) return;
  life_.takeOver(assignment.history.attempts, endOfDelay(assignment.history.notBefore),
                 assignment.history.restartsAsked);
  recorded_ = progress();
}

std::optional<Admission> Supervisor::awaitStanding() {
  return starter_.awaitStanding(launcher_);
}

void Supervisor::run(const Admission& admission) {
  lifeline_->markRecorded();
  follow(admission);
  if (life_.awaitsAttempt() && !admission.starts) confirmLaunch();
  while (true) {
    switch (life_.next(now())) {
      case Lifecycle::Action::Wait:
        if (life_.awaitsAttempt() && (row_.gone() || storeWatch_.storeIsGone())) {
          life_.stop({Reason::Lost, "The store is gone"}, now());
        } else if (!updateRow()) {
          awaitEvents();
        }
        break;
      case Lifecycle::Action::Ready:
        if (life_.attempt() == 0 && assignment_.recipe.at > unixMillis()) {
          life_.takeOver(0, endOfDelay(assignment_.recipe.at));  // The clock has been set back.
        } else {
          reviewDue_ = true;
        }
        break;
      case Lifecycle::Action::Terminate:
        if (ready_) ready_->stopTrying();
        stop_.emplace(assignment_, home_, *attempt_);
        life_.askedToEnd(now());
        checkRemains();
        break;
      case Lifecycle::Action::Kill:
        checkRemains();
        life_.forcedToEnd(now());
        break;
      case Lifecycle::Action::Abandon:
        if (const auto survivors = attempt_->execution().abandon()) endStop(*survivors);
        life_.forcedToEnd(now());
        break;
      case Lifecycle::Action::Finish:
        return finish();
    }
  }
}

bool Supervisor::revives() const {
  return assignment_.role == Assignment::Role::Revive;
}

void Supervisor::follow(const Admission& admission) {
  std::unique_ptr<Attempt> prepared = starter_.take();
  if (admission.revised) return adopt(*admission.revised);
  if (const std::optional<Outcome>& failure = starter_.failure()) life_.stop(*failure, now());
  if (admission.rowEnded) life_.stop({Reason::Lost, "Its row is no longer running"}, now());
  if (!admission.dependentsStopping) stopNow();
  if (admission.dependencyFailure) {
    life_.stop({Reason::Dependency, admission.dependencyFailure}, now());
  }
  if (admission.starts) {
    stop_.reset();
    attempt_ = std::move(prepared);
    startTime_ = admission.startTime;
    life_.attemptBegan();
    storeWatch_.ignoreStore();
    if (!assignment_.recipe.batch) output_.beginAttempt(life_.attempt());
    attempt_->begin();
    if (assignment_.recipe.tellsReadiness()) {
      ready_.emplace(assignment_, home_, output_.counts().written,
                     attempt_->placement().pid.value_or(0));
    }
    takeNews();
    recorded_ = progress();
  }
  witness_.watchOnly(admission.watch);
  reviewDue_ = (!witness_.released().empty() && !witness_.settling()) || starter_.retryAt();
  if ((admission.inDurableQueue || assignment_.recipe.durable) && !durableState_.begin()) {
    reviewDue_ = true;
  }
}

void Supervisor::adopt(const Revision& revision) {
  starter_.adopt(revision);
  output_.configure(revision.recipe);
  life_.revise(rulesOfWhole(revision.recipe), endOfDelay(revision.notBefore));
}

void Supervisor::review() {
  if (!life_.awaitsAttempt()) {
    TaskIds lost = witness_.released();
    const std::optional<Admission> admission = row_.reviewBriefly(lost, starter_.revision());
    if (admission && !lost.empty()) witness_.settleAside(lost);
    if (admission) follow(*admission);
    return;
  }
  // Forked inside the review, so that one commit takes the turn and records the pid.
  const PrepareAttempt prepare = [&](const Lease& lease) -> std::optional<Progress> {
    // The lock may have been long in coming, and a stop may have been asked for meanwhile.
    takeSignals();
    takeRequests();
    if (!life_.wantsAttempt()) return std::nullopt;
    const Attempt* prepared = starter_.prepare(lease);
    if (prepared == nullptr) return std::nullopt;
    return Progress{prepared->execution().state().started ? Phase::Active : Phase::Waiting,
                    life_.attempt() + 1,
                    startTime_,
                    prepared->placement(),
                    output_.counts().unsaved,
                    std::nullopt,
                    life_.restartsAsked()};
  };
  starter_.forgetRetry();
  const std::optional<Admission> admission = row_.review(witness_.released(), starter_.revision(),
                                                         life_.wantsAttempt() ? prepare : nullptr);
  if (admission) return follow(*admission);
  starter_.take();
}

Progress Supervisor::progress() const {
  return {life_.phase(),
          life_.attempt(),
          startTime_,
          attempt_ ? attempt_->placement() : Placement{},
          output_.counts().unsaved,
          ready_ && life_.phase() != Phase::Waiting ? ready_->readyTime() : std::nullopt,
          life_.restartsAsked()};
}

Instant Supervisor::rowDue() const {
  if (row_.gone()) return kNever;
  Progress current = progress();
  const bool moreIsLost =
      std::exchange(current.bytesUnsaved, recorded_.bytesUnsaved) != recorded_.bytesUnsaved;
  if (current != recorded_) return row_.retryAt();
  if (reviewDue_) return std::max(row_.retryAt(), starter_.retryAt().value_or(Instant()));
  return moreIsLost ? std::max(row_.retryAt(), nextLossReport_) : kNever;
}

bool Supervisor::updateRow() {
  if (now() < rowDue()) return false;
  if (reviewDue_) {
    // Requests first: a task must not start while a request to stop it is waiting.
    takeRequests();
    takeSignals();
    review();
    return true;
  }
  const Progress current = progress();
  if (row_.recordProgress(current)) recorded_ = current;
  nextLossReport_ = now() + kLossReportInterval;
  return false;
}

void Supervisor::confirmLaunch() {
  if (!std::exchange(confirmed_, true)) launcher_.ring();
}

void Supervisor::concludeReadiness(ReadyWatch& ready, Outcome& outcome) {
  ready.stopTrying();
  if (const auto& failure = ready.lastFailure(); failure && outcome.reason == Reason::Timeout) {
    outcome.error = outcome.error.value_or("") + "; " + *failure;
  }
  // It may have become ready and completed within one turn of the loop.
  if (outcome.error || ready.readyTime() == recorded_.readyTime) return;
  Progress last = progress();
  last.phase = Phase::Draining;
  last.readyTime = ready.readyTime();
  row_.insist([&](Database& database) { row_.writeProgress(database, last); });
}

void Supervisor::finish() {
  // Stopped before it heard of an edit, which may have changed how its end is delivered.
  if (life_.attempt() == 0 && reviewDue_) {
    row_.insist([this](Database& database) {
      const auto revision = revisionAfter(database, assignment_.id, starter_.revision());
      if (revision) starter_.adopt(*revision);
    });
  }
  Outcome outcome = life_.outcome();
  if (ready_) concludeReadiness(*ready_, outcome);
  if (!outcome.error && assignment_.recipe.restart == Restart::Always && starter_.input().spent()) {
    logWarning(home_, assignment_.id, formatted("Not restarted: {}", kPipeRemedy));
  }
  starter_.input().close(outcome);
  if (durableState_.leavesToGoOn(outcome, life_.attempt() - life_.restartsAsked())) return;
  Task ended{.id = assignment_.id,
             .startTime = startTime_,
             .endTime = unixMillis(),
             .placement = progress().placement,
             .output = output_.counts(),
             .usage = attempt_ ? attempt_->execution().usage() : std::nullopt};
  if (assignment_.recipe.batch) measureOutput(home_, ended);
  ended.outcome = outcome;
  if (outcome.reason == Reason::StartFailed) {
    ended.placement.pid.reset();
  } else if (attempt_ && attempt_->execution().state().accepted) {
    confirmLaunch();
  }
  witness_.watchOnly({});
  const std::optional<StoredResult> result =
      outcome.status() == Status::Completed ? readResultFile(home_, assignment_.id) : std::nullopt;
  CompletionHook hook(assignment_, row_, outcome.status());
  // The commit may be long in coming. If this process dies first, whoever finds the task records
  // this end and starts the hook, where they would have run a finished command again.
  if (durableState_.durable()) keepOutcome(home_, ended, result);
  const bool recorded = row_.finish(ended, result, [this] {
    durableState_.end();
    lifeline_.reset();
    launcher_.close();
  });
  home_.removeRunFiles(assignment_.id);
  if (recorded) hook.deliver();
}

}  // namespace bg
