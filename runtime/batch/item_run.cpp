#include "runtime/batch/item_run.hpp"

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <list>
#include "runtime/execution/local.hpp"
#include "runtime/output/channel.hpp"
#include "runtime/process/sigkill.hpp"
#include "runtime/slurm/step.hpp"
#include "runtime/supervisor/lifecycle.hpp"
#include "store/base/error.hpp"

namespace bg {
namespace {

/// An item's Lifecycle, with what carries out its actions.
class ItemRun {
 public:
  ItemRun(const Batch& batch, int64_t number, ChildPlan& command, SignalQueue& signals,
          const LaneLink& link)
      : batch_(batch),
        number_(number),
        command_(command),
        signals_(signals),
        link_(link),
        life_({.timeout = batch.recipe.timeout,
               .grace = batch.recipe.grace,
               .retries = batch.recipe.retries,
               .retryDelay = batch.recipe.retryDelay},
              kKillPatience, now()) {}

  ItemReport run() {
    takeSignals();
    for (auto action = life_.next(now()); action != Lifecycle::Action::Finish;
         action = life_.next(now())) {
      if (action == Lifecycle::Action::Terminate) {
        // In a stop of the whole batch, the supervisor has signalled every local process already.
        if (!batchStops_ || batch_.allocation) execution_->terminate();
        life_.askedToEnd(now());
        checkRemains();
      } else if (action == Lifecycle::Action::Kill) {
        checkRemains();
        life_.forcedToEnd(now());
      } else if (action == Lifecycle::Action::Abandon) {
        if (const auto survivors = execution_->abandon()) endStop(*survivors);
        life_.forcedToEnd(now());
      } else if (life_.wantsAttempt()) {
        beginAttempt();
      } else {
        awaitEvents();
      }
    }
    sendUnsent(true);
    return {life_.outcome(), life_.attempt()};
  }

 private:
  [[nodiscard]] std::unique_ptr<Execution> prepare() const {
    if (!batch_.allocation) return std::make_unique<LocalExecution>(batch_.id, command_);
    return std::make_unique<SlurmStepExecution>(batch_.recipe, batch_.allocation->jobId,
                                                formatted("{}.{}", batch_.id, number_), command_);
  }

  void beginAttempt() {
    try {
      command_.output = channels_[0].emplace(batch_.recipe.pty).commandEnd();
      command_.errors = channels_[1].emplace(batch_.recipe.pty).commandEnd();
      execution_ = prepare();
    } catch (const Error& error) {
      return life_.stop({Reason::StartFailed, error.what(), 126}, now());
    }
    for (std::optional<OutputChannel>& channel : channels_) channel->closeCommandEnd();
    reaped_ = false;
    life_.attemptBegan();
    if (life_.attempt() > 1) unsent_.emplace_back(LanePacket::Retry, "");
    execution_->begin();
    takeNews();
  }

  void awaitEvents() {
    // While the runner is slow to take output, the item waits at its pipe, and its timeout runs on.
    const bool reads = unsent_.empty();
    auto sources = std::to_array<pollfd>({{signals_.descriptor(), POLLIN, 0},
                                          {execution_->newsDescriptor(), POLLIN, 0},
                                          {reads ? channels_[0]->descriptor() : -1, POLLIN, 0},
                                          {reads ? channels_[1]->descriptor() : -1, POLLIN, 0},
                                          {reads ? -1 : link_.descriptor(), POLLOUT, 0}});
    if (poll(sources.data(), sources.size(), pollTimeout(life_.deadline())) <= 0) return;
    if (sources[1].revents != 0) execution_->readNews();
    if (sources[4].revents != 0) sendUnsent(false);
    // Both in each round, so that a flood on one cannot starve the other.
    for (const size_t index : {0UL, 1UL}) {
      if (sources.at(index + 2).revents != 0) relay(index);
    }
    if (sources[0].revents != 0) takeSignals();
    takeNews();
  }

  /// Says whether there was anything.
  bool relay(size_t index) {
    static std::array<char, size_t{64} * 1024> buffer;
    OutputChannel& channel = channels_.at(index).value();
    const ssize_t count = read(channel.descriptor(), buffer.data(), buffer.size());
    if (count == 0 || (count < 0 && errno != EAGAIN)) channel.close();
    if (count <= 0) return false;
    unsent_.emplace_back(index == 0 ? LanePacket::Out : LanePacket::Err,
                         std::string(buffer.data(), static_cast<size_t>(count)));
    sendUnsent(false);
    return true;
  }

  void sendUnsent(bool wait) {
    while (!unsent_.empty() && link_.send(unsent_.front().first, unsent_.front().second, wait)) {
      unsent_.pop_front();
    }
  }

  void takeSignals() {
    // The supervisor forces the end, after a grace that only it knows.
    constexpr Millis kNoGraceOfOurs = 24h * 365;
    while (const std::optional<int> number = signals_.take()) {
      if (*number == SIGCHLD) {
        reapChildren();
      } else {
        batchStops_ = true;
        life_.stop({Reason::User, "Killed with its batch"}, now(), kNoGraceOfOurs);
      }
    }
  }

  void reapChildren() {
    int status = 0;
    for (int pid = 0; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (!execution_) continue;
      const Execution::State& state = execution_->state();
      const bool hadEnded = reaped_ && state.ended;
      if (pid == state.placement.pid && !std::exchange(reaped_, true)) {
        execution_->childExited(status);
      } else {
        execution_->otherChildExited(pid, status);
      }
      if (reaped_ && state.ended && !hadEnded) life_.commandEnded(*state.ended);
    }
    if (life_.stopping()) checkRemains();
  }

  void takeNews() {
    if (execution_->state().started) life_.commandStarted(now());
    life_.holdTimeout(execution_->state().judging);
    if (execution_->state().leftSurvivors) life_.ruleOutRetries();
    if (channels_[0]->ended() && channels_[1]->ended()) life_.outputEnded();
  }

  void checkRemains() {
    if (life_.killing()) execution_->kill();
    if (execution_->gone()) endStop({});
  }

  void endStop(std::string survivors) {
    // Bounded by the largest pipe, since a survivor may go on writing.
    constexpr int kMostReads = 16;
    for (const size_t index : {0UL, 1UL}) {
      for (int reads = 0; reads < kMostReads && relay(index); ++reads) {
      }
      channels_.at(index)->close();
    }
    life_.processesGone(std::move(survivors));
  }

  const Batch& batch_;
  int64_t number_;
  ChildPlan& command_;
  SignalQueue& signals_;
  const LaneLink& link_;
  Lifecycle life_;
  std::array<std::optional<OutputChannel>, 2> channels_;  ///< For stdout and stderr.
  std::unique_ptr<Execution> execution_;
  std::list<std::pair<LanePacket, std::string>> unsent_;
  bool reaped_ = false;
  bool batchStops_ = false;
};

}  // namespace

ItemReport runItem(const Batch& batch, int64_t number, ChildPlan& command, SignalQueue& signals,
                   const LaneLink& link) {
  return ItemRun(batch, number, command, signals, link).run();
}

}  // namespace bg
