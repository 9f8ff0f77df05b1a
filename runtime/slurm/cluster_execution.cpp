#include "runtime/slurm/cluster_execution.hpp"

#include <poll.h>

#include <csignal>

#include "runtime/process/sigkill.hpp"
#include "runtime/process/tree.hpp"
#include "runtime/slurm/jobs.hpp"
#include "runtime/slurm/outcome.hpp"
#include "store/base/error.hpp"

namespace bg {

ClusterExecution::ClusterExecution(std::string title, const ChildPlan& command, ChildPlan client,
                                   bool splitsErrors)
    : reports_(command),
      client_(std::move(client), splitsErrors, reports_),
      title_(std::move(title)),
      program_(command.argv.at(0)),
      cwd_(command.cwd) {
  state_.placement.pid = client_.child().pid();
}

void ClusterExecution::childExited(int waitStatus) {
  startFailure_ = client_.exited();
  readMessages();
  if (!removing_) calls_.cancel();
  untakenExit_ = waitStatus;
  state_.judging = true;
  takeExitAfterReports();
}

void ClusterExecution::otherChildExited(int pid, int waitStatus) {
  calls_.childExited(pid, waitStatus);
  reports_.childExited(pid, waitStatus);
  takeExitAfterReports();
}

void ClusterExecution::noteStartRecorded() {
  reports_.allow();
  takeExitAfterReports();
}

void ClusterExecution::takeExitAfterReports() {
  if (!untakenExit_ || (reports_.busy() && !killed_ && !removing_)) return;
  const int waitStatus = *untakenExit_;
  untakenExit_.reset();
  reports_.close();
  if (reports_.signaled()) messages_.exitedWithCode = false;
  state_.judging = false;
  if (startFailure_) {
    survivor_ = "";
    state_.ended = startFailure_;
  } else if (stopping_ || removing_) {
    // A stop has its own reason, and takes only the exit code or the signal from here.
    state_.ended = outcomeOfSrun(waitStatus, messages_);
  } else if (messages_.refusal != SrunMessages::Refusal::None) {
    state_.ended = outcomeOfRefusal(messages_, program_, cwd_);
  } else {
    state_.judging = true;
    judgeEnd(waitStatus);
  }
}

void ClusterExecution::end(Outcome outcome, bool mayBeLeft) {
  if (mayBeLeft) {
    verdict_ = std::move(outcome);
    return remove();
  }
  if (const std::string fault = reports_.resultFault(); !outcome.error && !fault.empty())
    outcome = {Reason::Lost, "Cannot bring its result back from the node: " + fault};
  state_.judging = false;
  state_.ended = std::move(outcome);
}

void ClusterExecution::askToEnd(int /*signal*/) {
  stopping_ = true;
  if (client_.reaped() || removing_) return;
  calls_.cancel();
  readMessages();
  // The client withdraws its request, wherever that has got to. gone() makes sure.
  if (!messages_.started) return client_.signal(SIGTERM);
  // Not by cancelling: that leaves the KILL to Slurm, after its own wait and not after the grace.
  // If it fails and the work stays, the removal names the cause.
  calls_.add({.work =
                  [this] {
                    return sendSignals({SIGTERM, SIGCONT});
                  },
              .then = [this, asked = now()](const std::string&) { termTook_ = now() - asked; }});
}

void ClusterExecution::kill() {
  if (std::exchange(killed_, true) || client_.reaped() || removing_) return takeExitAfterReports();
  if (!messages_.started) return remove();
  const auto sendKill = [this, asked = now()] {
    // The time that TERM took to arrive is not taken from the grace.
    poll(nullptr, 0, pollTimeout(asked + termTook_));
    return sendSignals({SIGKILL});
  };
  // If the signal is taken, the client is left to relay the last output and report the end.
  const auto removeUnlessSent = [this](const std::string& answer) {
    if (answer.empty()) remove();
  };
  calls_.add({.work = sendKill, .then = removeUnlessSent});
}

std::string ClusterExecution::sendSignals(std::initializer_list<int> numbers) const {
  const Instant deadline = now() + kSlurmSignalPatience;
  for (const int number : numbers) signalOnCluster(number, deadline);
  return "sent";
}

bool ClusterExecution::gone() {
  if (client_.reaped() && !untakenExit_) remove();
  return survivor_ && survivor_->empty();
}

std::optional<std::string> ClusterExecution::abandon() {
  if (!calls_.busy()) remove();
  return survivor_;
}

void ClusterExecution::remove() {
  if (survivor_ || std::exchange(removing_, true)) return;
  // A call that judges the end is killed below with the rest, and the client's account stands.
  if (!state_.judging) calls_.cancel();
  // First the client, and the children that it has if a site wraps it in a script: any of them
  // could submit the work after we have looked, or keep the output open.
  killAndWait(ownDescendants(), now() + kSlurmGlancePatience);
  calls_.add(
      {.work = [this] { return removeFromCluster(); },
       .then = [this](const std::string& survivor) { takeSurvivor(survivor); },
       .otherwise = formatted("{} (no process to ask Slurm with) {}", title_, kSurvivorsEnding)});
}

void ClusterExecution::takeSurvivor(const std::string& survivor) {
  survivor_ = survivor;
  if (!verdict_) return;
  state_.leftSurvivors = !survivor.empty();
  if (state_.leftSurvivors && verdict_->error) *verdict_->error += "; " + survivor;
  end(*verdict_, false);
}

}  // namespace bg
