#include "runtime/supervisor/supervisor.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "runtime/delivery/result.hpp"
#include "runtime/ipc/lifeline.hpp"
#include "runtime/output/warning_log.hpp"
#include "runtime/output/writer.hpp"
#include "runtime/process/sigkill.hpp"
#include "runtime/process/signals.hpp"
#include "runtime/supervisor/attempt.hpp"
#include "runtime/supervisor/completion_hook.hpp"
#include "runtime/supervisor/delay_timer.hpp"
#include "runtime/supervisor/durability.hpp"
#include "runtime/supervisor/lifecycle.hpp"
#include "runtime/supervisor/starter.hpp"
#include "runtime/supervisor/store_watch.hpp"
#include "runtime/supervisor/task_row.hpp"
#include "runtime/supervisor/witness.hpp"
#include "runtime/tasks/lost_tasks.hpp"
#include "store/base/error.hpp"
#include "store/base/quantities.hpp"
#include "store/tables/items.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

// While output is being lost, its count changes with every read.
constexpr Millis kLossReportInterval = 1s;

/// Those that it takes through its queue.
sigset_t supervisorSignals() {
  return signalSet({SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGIO});
}

/// A batch's timeout and retries are those of each item.
Recipe rulesOfWhole(const Recipe& recipe) {
  return recipe.batch ? Recipe{.grace = recipe.grace, .delay = recipe.delay} : recipe;
}

Instant endOfDelay(std::optional<int64_t> notBefore) {
  return now() + Millis(notBefore ? *notBefore - unixMillis() : 0);
}

/// Feeds events to a task's Lifecycle and carries out its actions, in one poll loop.
class Supervisor {
 public:
  Supervisor(const Assignment& assignment, Handoff& launcher)
      : starter_(assignment),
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
    if (!revives()) return;
    life_.takeOver(assignment.history.attempts, endOfDelay(assignment.history.notBefore));
    recorded_ = progress();
  }

  std::optional<Standing> awaitStanding() { return starter_.awaitStanding(launcher_); }

  void run(const Standing& standing) {
    follow(standing);
    if (life_.awaitsAttempt() && !standing.starts) confirmLaunch();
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
          reviewDue_ = true;
          break;
        case Lifecycle::Action::Terminate:
          attempt_->execution().terminate();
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

 private:
  [[nodiscard]] bool revives() const { return assignment_.role == Assignment::Role::Revive; }

  /// Acts on where the task stands. An attempt that was prepared is begun or dropped.
  void follow(const Standing& standing) {
    std::unique_ptr<Attempt> prepared = starter_.take();
    if (standing.revised) return adopt(*standing.revised);
    if (const std::optional<Outcome>& failure = starter_.failure()) life_.stop(*failure, now());
    if (standing.rowEnded) life_.stop({Reason::Lost, "Its row is no longer running"}, now());
    if (standing.dependencyFailure) {
      life_.stop({Reason::Dependency, standing.dependencyFailure}, now());
    }
    if (standing.starts) {
      attempt_ = std::move(prepared);
      startTime_ = standing.startTime;
      life_.attemptBegan();
      storeWatch_.ignoreStore();
      attempt_->begin();
      takeNews();
      recorded_ = progress();
    }
    witness_.watchOnly(standing.watch);
    reviewDue_ = !witness_.released().empty() || starter_.retryAt();
    if ((standing.inDurableQueue || assignment_.recipe.durable) && !durability_.begin()) {
      reviewDue_ = true;
    }
  }

  /// The review stays due.
  void adopt(const Revision& revision) {
    starter_.adopt(revision);
    output_.configure(revision.recipe);
    life_.revise(rulesOfWhole(revision.recipe), endOfDelay(revision.notBefore));
  }

  void review() {
    // Forked inside the review, so that one commit takes the turn and records the pid.
    const PrepareAttempt prepare = [this](const Lease& lease) -> std::optional<Progress> {
      const Attempt* prepared = starter_.prepare(lease);
      if (prepared == nullptr) return std::nullopt;
      return Progress{prepared->execution().state().started ? Phase::Active : Phase::Waiting,
                      life_.attempt() + 1, startTime_, prepared->placement(),
                      output_.counts().unsaved};
    };
    starter_.forgetRetry();
    const std::optional<Standing> standing = row_.review(witness_.released(), starter_.revision(),
                                                         life_.wantsAttempt() ? prepare : nullptr);
    if (standing) return follow(*standing);
    starter_.take();
  }

  [[nodiscard]] Progress progress() const {
    return {life_.phase(), life_.attempt(), startTime_,
            attempt_ ? attempt_->placement() : Placement{}, output_.counts().unsaved};
  }

  /// When the row next needs attention.
  [[nodiscard]] Instant rowDue() const {
    if (row_.gone()) return kNever;
    Progress current = progress();
    const bool moreIsLost =
        std::exchange(current.bytesUnsaved, recorded_.bytesUnsaved) != recorded_.bytesUnsaved;
    if (current != recorded_) return row_.retryAt();
    if (reviewDue_) return std::max(row_.retryAt(), starter_.retryAt().value_or(Instant()));
    return moreIsLost ? std::max(row_.retryAt(), nextLossReport_) : kNever;
  }

  /// Says whether the life cycle may have moved.
  bool updateRow() {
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

  void awaitEvents() {
    if (attempt_ && attempt_->execution().state().accepted) confirmLaunch();
    delay_.set(life_.delayEnd());
    std::vector<pollfd> sources{
        {signals_.descriptor(), POLLIN, 0},
        {lifeline_->descriptor(), POLLIN, 0},
        {attempt_ ? attempt_->outputDescriptor(Stream::Out) : -1, POLLIN, 0},
        {attempt_ ? attempt_->outputDescriptor(Stream::Err) : -1, POLLIN, 0},
        {attempt_ ? attempt_->execution().newsDescriptor() : -1, POLLIN, 0},
        {delay_.descriptor(), POLLIN, 0}};
    witness_.addSources(sources);
    if (poll(sources.data(), sources.size(), pollTimeout(std::min(life_.deadline(), rowDue()))) <=
        0) {
      return;
    }
    if (sources[5].revents != 0) life_.delayEnded(now());
    if (sources[4].revents != 0) attempt_->execution().readNews();
    if (sources[2].revents != 0 || sources[3].revents != 0) relayOutput();
    if (sources[1].revents != 0) takeRequests();
    if (sources[0].revents != 0) takeSignals();
    takeNews();
    if (witness_.takeEvents(std::span(sources).subspan(6))) reviewDue_ = true;
  }

  void relayOutput() {
    const int64_t before = output_.counts().written;
    attempt_->relayOutput(output_);
    if (confirmed_ && output_.counts().written != before) launcher_.ring();
    if (output_.capPassed()) stopAtCap();
  }

  void stopAtCap() {
    life_.stop({Reason::OutputCap, formatted("Output passed the limit of {} set by --max-output",
                                             sizeText(assignment_.recipe.maxOutput))},
               now());
  }

  void takeRequests() {
    while (const std::optional<Request> request = lifeline_->take()) {
      const auto grace =
          request->graceMs < 0 ? std::nullopt : std::optional(Millis(request->graceMs));
      if (request->kind == Request::Kind::Stop) {
        life_.stop(stoppedOnRequest(Reason::User), now(), grace);
      } else if (request->kind == Request::Kind::Shutdown) {
        life_.stop(stoppedOnRequest(Reason::Shutdown), now(), grace);
      } else if (request->kind == Request::Kind::CapPassed) {
        stopAtCap();
      } else {
        reviewDue_ = true;
        if (attempt_) attempt_->passOnReview();
      }
    }
  }

  void takeSignals() {
    while (const std::optional<int> number = signals_.take()) {
      if (*number == SIGCHLD) {
        reapChildren();
      } else if ((*number == SIGTERM || *number == SIGHUP) && durability_.interrupt()) {
        life_.stop({Reason::Lost,
                    "Lost: its supervisor got " + signalName(*number) + ", as at a shutdown"},
                   now());
      } else if (*number != SIGIO) {
        life_.stop({Reason::User, "Killed by " + signalName(*number) + " to its supervisor"},
                   now());
      }
    }
  }

  void reapChildren() {
    int status = 0;
    for (int pid = 0; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (!attempt_ || !attempt_->reaped(pid, status)) continue;
      // The output's end usually comes with the exit; seeing both now skips a draining phase.
      relayOutput();
    }
    takeNews();
    if (life_.stopping()) checkRemains();
  }

  /// Passes the attempt's state on to the life cycle.
  void takeNews() {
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
        durability_.interrupt();
        life_.stop({Reason::Lost, "Lost: a process that ran its items died"}, now());
      }
    }
    if (attempt_->outputEnded()) life_.outputEnded();
  }

  void checkRemains() {
    if (life_.killing()) attempt_->execution().kill();
    if (attempt_->execution().gone()) endStop({});
  }

  void endStop(std::string survivors) {
    attempt_->finishOutput(output_);
    life_.processesGone(std::move(survivors));
  }

  void confirmLaunch() {
    if (!std::exchange(confirmed_, true)) launcher_.ring();
  }

  void finish() {
    // Stopped before it heard of an edit, which may have changed how its end is delivered.
    if (life_.attempt() == 0 && reviewDue_) {
      row_.insist([this](Database& database) {
        const auto revision = revisionAfter(database, assignment_.id, starter_.revision());
        if (revision) starter_.adopt(*revision);
      });
    }
    const Outcome& outcome = life_.outcome();
    if (durability_.leavesToGoOn(outcome, life_.attempt())) return;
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
    const std::optional<StoredResult> result = outcome.status() == Status::Completed
                                                   ? readResultFile(home_, assignment_.id)
                                                   : std::nullopt;
    CompletionHook hook(assignment_, row_);
    const bool recorded = row_.finish(ended, result, [this] {
      lifeline_.reset();
      launcher_.close();
    });
    home_.removeRunFiles(assignment_.id);
    if (recorded) hook.deliver();
  }

  Starter starter_;
  const Assignment& assignment_ = starter_.assignment();
  Handoff& launcher_;
  Home home_;
  SignalQueue signals_;
  OutputWriter output_;
  std::optional<Lifeline> lifeline_;
  TaskRow row_;
  Durability durability_{assignment_, home_, row_};
  Witness witness_;
  DelayTimer delay_;
  StoreWatch storeWatch_;
  Lifecycle life_;
  std::unique_ptr<Attempt> attempt_;  ///< The current attempt, or the last.
  std::optional<int64_t> startTime_;
  Progress recorded_;
  Instant nextLossReport_;
  bool reviewDue_ = false;
  bool confirmed_ = false;
};

/// After an aborted launch. A launcher that died may have committed the row, which then reads as
/// lost and keeps its empty output.
void removeFilesUnlessRecorded(const Home& home, const std::string& id) {
  try {
    Database database(home, Database::Access::Supervisor);
    if (taskExists(database, id)) return;
    deleteItems(database, id);
  } catch (const Error&) {
    // The launcher has met the same fault and reported it.
  }
  home.removeTaskFiles(id);
}

}  // namespace

bool supervise(Handoff launcher) {
  const std::optional<Assignment> assignment = launcher.receive<Assignment>();
  if (!assignment) return false;
  if (assignment->protocol > kProtocol) {
    launcher.send(Readiness{
        .error = "Cannot start the task: the installed bg-supervisor is older than this program. "
                 "Restart it, or install all of one release"});
    return true;
  }
  const Home home(assignment->home);
  const sigset_t queued = supervisorSignals();
  sigprocmask(SIG_SETMASK, &queued, nullptr);
  // An emulator that lacks it says EINVAL, and a task is still of use there.
  if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0 && errno != EINVAL) {
    launcher.send(Readiness{.error = SystemError("adopt", "the task's processes").what()});
    return true;
  }
  usePrivateUmask();

  const bool launches = assignment->role == Assignment::Role::Launch;
  if (!launches) enterSurroundings(*assignment);
  if (assignment->role == Assignment::Role::Hook) {
    deliverForLostTask(*assignment, launcher);
    return true;
  }

  std::optional<Supervisor> supervisor;
  std::optional<Standing> standing;
  try {
    standing = supervisor.emplace(*assignment, launcher).awaitStanding();
  } catch (const SystemError& error) {
    const bool idTaken = error.number() == EEXIST;
    if (!idTaken && launches) home.removeTaskFiles(assignment->id);
    launcher.send(Readiness{.error = error.what(), .idTaken = idTaken});
    return true;
  }
  if (!standing) {
    if (launches) removeFilesUnlessRecorded(home, assignment->id);
    return true;
  }
  try {
    supervisor->run(*standing);
  } catch (const std::exception& error) {
    // The task now reads as lost, which is the truth.
    logWarning(home, assignment->id, std::string("The supervisor failed: ") + error.what());
  }
  return true;
}

}  // namespace bg
