#include "runtime/supervisor/supervisor.hpp"

#include "runtime/backend/backend.hpp"
#include "runtime/delivery/result.hpp"
#include "runtime/output/warning_log.hpp"
#include "runtime/process/identity.hpp"
#include "runtime/process/process.hpp"
#include "runtime/process/sigkill.hpp"
#include "runtime/recovery/kept_outcome.hpp"
#include "runtime/recovery/lost_tasks.hpp"
#include "runtime/supervisor/completion_hook.hpp"
#include "runtime/terminal/link.hpp"
#include "store/base/removal.hpp"
#include "store/model/piped_input.hpp"
#include "store/tables/alerts.hpp"

namespace bg {
namespace {

// While output is being lost, its count changes with every read.
constexpr Millis kLossReportInterval = 1s;

/// A batch's timeout and retries are those of each item.
Recipe rulesOfWhole(const Recipe& recipe) {
  return recipe.batch ? Recipe{.grace = recipe.grace, .at = recipe.at} : recipe;
}

Instant endOfDelay(std::optional<int64_t> notBefore) {
  return now() + Millis(notBefore ? *notBefore - unixMillis() : 0);
}

bool revives(const Assignment& assignment) {
  return assignment.role == Assignment::Role::Revive;
}

Lifecycle::Start startOf(const Assignment& assignment) {
  const History& history = assignment.history;
  if (revives(assignment))
    return {endOfDelay(history.notBefore), history.attempts, history.restartsAsked};
  if (assignment.recipe.delay > 0ms) return {now() + assignment.recipe.delay};
  return {};
}

}  // namespace

sigset_t supervisorSignals() {
  return signalSet({SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGIO});
}

Supervisor::Supervisor(const Assignment& assignment, Handoff& launcher)
    : assignment_(assignment),
      input_(assignment, launcher),
      launcher_(launcher),
      home_(assignment.home),
      signals_(supervisorSignals()),
      output_(home_, assignment.id, assignment.recipe,
              revives(assignment) ? OutputWriter::File::Existing : OutputWriter::File::New,
              assignment.history.bytesUnsaved),
      lifeline_(std::in_place, home_, assignment.id),
      row_(home_, assignment.id),
      witness_(home_, assignment.id),
      storeWatch_(home_),
      driver_(assignment_, {rulesOfWhole(assignment.recipe), kKillPatience, startOf(assignment)},
              *this),
      startTime_(assignment.history.startTime) {
  if (revives(assignment)) recorded_ = progress();
}

std::optional<Admission> Supervisor::awaitAdmission() {
  requirePidfds();
  const SupervisorIdentity identity = ownIdentity();
  watchFiles();
  listener();
  if (!assignment_.mayWait) prepared_ = makeAttempt({});
  while (true) {
    launcher_.send(SetupReport{.identity = identity,
                               .placement = prepared_ ? prepared_->placement() : Placement{},
                               .startsAtOnce = prepared_ && prepared_->state().started});
    const std::optional<LaunchOrder> order = launcher_.receive<LaunchOrder>();
    if (!order) return std::nullopt;
    if (!order->forks) return order->admission;
    prepared_ = driver_.prepare([&] { return makeAttempt(order->lease); });
  }
}

std::unique_ptr<Attempt> Supervisor::makeAttempt(const Lease& lease) {
  const Recipe& recipe = assignment_.recipe;
  ChildPlan command = planChild(ChildRole::Command, assignment_, lease);
  if (!recipe.batch) input_.connect(recipe, command);
  const auto prepare = [&](const ChildPlan& plan) {
    return Backend::of(recipe).prepare(home_, recipe, assignment_.id, plan);
  };
  return std::make_unique<Attempt>(assignment_, lease, command, recipe.split && !recipe.batch,
                                   prepare, listener());
}

int Supervisor::listener() {
  if (assignment_.recipe.interactive && !listener_)
    listener_ = listenForVisitors(home_, assignment_.id);
  return listener_.get();
}

void Supervisor::watchFiles() {
  changes_.reset();
  if (!assignment_.recipe.watched.empty())
    changes_.emplace(home_, assignment_.id, assignment_.recipe.watched);
}

void Supervisor::run(const Admission& admission) {
  lifeline_->markRecorded();
  configureAlerts();
  follow(admission);
  if (life_.awaitsAttempt() && !admission.starts) confirmLaunch();
  while (true) {
    if (input_.spent()) life_.inputSpent();
    const Lifecycle::Action action = driver_.step();
    if (std::optional<Outcome> attempt = life_.takeRepeatedAttempt()) {
      loopGuard_.attemptEnded(now());
      if (attempt->error && life_.awaitsChange()) *attempt->error += "; it waits for a change";
      alerts_.attemptEnded(0, attempt->error);
    }
    if (action == Lifecycle::Action::Finish) return finish();
    if (action == Lifecycle::Action::Ready) reviewDue_ = true;
    if (action != Lifecycle::Action::Wait) continue;
    if (life_.awaitsAttempt() && (row_.gone() || storeWatch_.storeIsGone())) {
      life_.stop({Reason::Lost, "The store is gone"}, now());
    } else if (!updateRow()) {
      updateAlerts();
      awaitEvents();
    }
  }
}

void Supervisor::follow(const Admission& admission) {
  std::unique_ptr<Attempt> prepared = std::move(prepared_);
  if (admission.revised) return adopt(*admission.revised);
  if (admission.rowEnded) life_.stop({Reason::Lost, "Its row is no longer running"}, now());
  if (!admission.dependentsStopping) stopNow();
  if (admission.dependencyFailure) {
    life_.stop({Reason::Dependency, admission.dependencyFailure}, now());
  }
  if (admission.starts) {
    startTime_ = admission.startTime;
    storeWatch_.ignoreStore();
    // Not sooner, since a task that waits has nothing to tell; and before the command can report.
    alertHook_.configure(assignment_);
    if (!assignment_.recipe.batch) output_.beginAttempt(life_.attempt() + 1);
    // What an earlier attempt left is not this one's result.
    removeWhatever(home_.result(assignment_.id));
    loopGuard_.attemptBegan(now());
    driver_.begin(std::move(prepared), output_.counts().written);
    takeNews();
    recorded_ = progress();
  }
  witness_.watchOnly(admission.watch);
  reviewDue_ = !witness_.released().empty() && !witness_.settling();
  if ((admission.inDurableQueue || assignment_.recipe.durable) && !durableState_.begin()) {
    reviewDue_ = true;
  }
}

void Supervisor::adopt(const Revision& revision) {
  if (revision.recipe.cwd != assignment_.recipe.cwd) setenv("PWD", revision.recipe.cwd.c_str(), 1);
  const bool watchesOthers = revision.recipe.watched != assignment_.recipe.watched;
  assignment_.recipe = revision.recipe;
  assignment_.history.revision = revision.number;
  try {
    listener();
  } catch (const SystemError&) {
    // makeAttempt() tries again, and reports it.
  }
  if (life_.attempt() == 0) output_.configure(revision.recipe);
  configureAlerts();
  signalRunner(kRunnerReviewSignal);
  life_.revise(rulesOfWhole(revision.recipe), endOfDelay(revision.notBefore));
  try {
    if (watchesOthers) watchFiles();
  } catch (const Error& error) {
    life_.stop({Reason::StartFailed, error.what(), 126}, now());
  }
}

void Supervisor::review() {
  if (!life_.awaitsAttempt()) {
    TaskIds lost = witness_.released();
    const std::optional<Admission> admission =
        row_.reviewBriefly(lost, assignment_.history.revision);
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
    prepared_ = driver_.prepare([&] { return makeAttempt(lease); });
    if (!prepared_) return std::nullopt;
    return Progress{prepared_->state().started ? Phase::Active : Phase::Waiting,
                    life_.attempt() + 1,
                    startTime_,
                    prepared_->placement(),
                    output_.counts().unsaved,
                    std::nullopt,
                    life_.restartsAsked()};
  };
  const std::optional<Admission> admission = row_.review(
      witness_.released(), assignment_.history.revision, life_.wantsAttempt() ? prepare : nullptr);
  if (admission) return follow(*admission);
  prepared_.reset();
}

Progress Supervisor::progress() const {
  const ReadyWatch* ready = driver_.readiness();
  // One that waits for a change after a success is as ready as a task that has completed.
  const bool readinessHolds =
      life_.phase() != Phase::Waiting || (life_.awaitsChange() && !life_.attemptError());
  return {life_.phase(),
          life_.attempt(),
          startTime_,
          driver_.attempt() != nullptr ? driver_.attempt()->placement() : Placement{},
          output_.counts().unsaved,
          ready != nullptr && readinessHolds ? ready->readyTime() : std::nullopt,
          life_.restartsAsked(),
          life_.awaitsChange(),
          life_.attemptError()};
}

Instant Supervisor::rowDue() const {
  if (row_.gone()) return kNever;
  Progress current = progress();
  const bool moreIsLost =
      std::exchange(current.bytesUnsaved, recorded_.bytesUnsaved) != recorded_.bytesUnsaved;
  if (current != recorded_ || reviewDue_) return row_.retryAt();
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

void Supervisor::configureAlerts() {
  if (!assignment_.recipe.batch) alerts_.configure(assignment_.recipe);
  if (life_.attempt() > 0) alertHook_.configure(assignment_);
}

void Supervisor::updateAlerts() {
  alerts_.silence().setAtWork(life_.phase() == Phase::Active || life_.phase() == Phase::Draining);
  const AlertEvents* events = alerts_.due();
  if (events == nullptr) return;
  if (row_.gone() || row_.recordAlert(*events, [this] { alertHook_.ring(assignment_); })) {
    alerts_.recorded();
  } else {
    alerts_.retryAt(row_.retryAt());
  }
}

void Supervisor::confirmLaunch() {
  if (!std::exchange(confirmed_, true)) launcher_.ring();
}

void Supervisor::concludeReadiness(const ReadyWatch& ready, Outcome& outcome) {
  ready.explain(outcome);
  // It may have become ready and completed within one turn of the loop.
  if (outcome.error || ready.readyTime() == recorded_.readyTime) return;
  Progress last = progress();
  last.phase = Phase::Draining;
  last.readyTime = ready.readyTime();
  row_.insist([&](Database& database) { row_.writeProgress(database, last); });
}

void Supervisor::finish() {
  alerts_.attemptEnded(0);
  Outcome outcome = life_.outcome();
  const Attempt* attempt = driver_.attempt();
  if (const ReadyWatch* ready = driver_.readiness()) concludeReadiness(*ready, outcome);
  if (!outcome.error && (assignment_.recipe.restart == Restart::Always || changes_) &&
      input_.spent()) {
    logWarning(home_, assignment_.id, formatted("Not restarted: {}", kPipeRemedy));
  }
  changes_.reset();
  input_.close(outcome);
  const AlertEvents* lastAlert = alerts_.due(true);
  if (durableState_.leavesToGoOn(outcome, life_.attempt() - life_.restartsAsked())) {
    if (lastAlert != nullptr) row_.recordAlert(*lastAlert, [] {});
    return;
  }
  Task ended{.id = assignment_.id,
             .startTime = startTime_,
             .endTime = unixMillis(),
             .placement = progress().placement,
             .output = output_.counts(),
             .usage = attempt != nullptr ? attempt->execution().usage() : std::nullopt};
  if (assignment_.recipe.batch) measureOutput(home_, ended);
  ended.outcome = outcome;
  ended.memoryPeak = driver_.memoryPeak();
  ended.every = assignment_.recipe.every;
  if (outcome.reason == Reason::StartFailed) {
    ended.placement.pid.reset();
  } else if (attempt != nullptr && attempt->state().accepted) {
    confirmLaunch();
  }
  witness_.watchOnly({});
  const std::optional<StoredResult> result = outcome.status() == Status::Completed
                                                 ? readResultFile(home_.result(assignment_.id))
                                                 : std::nullopt;
  std::optional<CompletionHook> hook;
  const auto beforeEnd = [&](Transaction& transaction) {
    // An edit asks for a review before its commit, and may have changed how the end is delivered.
    while (const std::optional<Request> request = lifeline_->take()) {
      reviewDue_ |= request->kind == Request::Kind::Review;
      if (request->kind == Request::Kind::Stop || request->kind == Request::Kind::Shutdown)
        row_.noteStopAsked();
    }
    if (const auto revision = reviewDue_ ? revisionAfter(transaction.database(), assignment_.id,
                                                         assignment_.history.revision)
                                         : std::nullopt) {
      assignment_.recipe = revision->recipe;
    }
    hook.emplace(assignment_, row_, outcome.status());
    if (lastAlert != nullptr) recordAlert(transaction, assignment_.id, *lastAlert);
  };
  // The commit may be long in coming. If this process dies first, whoever finds the task records
  // this end and starts the hook, where they would have run a finished command again.
  if (durableState_.durable()) keepOutcome(home_, ended, result);
  const bool recorded = row_.finish(ended, result, beforeEnd, [this] {
    durableState_.end();
    lifeline_.reset();
    launcher_.close();
  });
  alertHook_ = {};
  home_.removeRunFiles(assignment_.id);
  if (recorded && hook) hook->deliver();
}

}  // namespace bg
