#include "runtime/supervisor/task_row.hpp"

#include <malloc.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "runtime/ipc/lifeline.hpp"
#include "runtime/output/warning_log.hpp"
#include "runtime/recovery/kept_outcome.hpp"
#include "runtime/recovery/lost_tasks.hpp"
#include "runtime/recovery/next_run.hpp"
#include "store/base/error.hpp"
#include "store/tables/alerts.hpp"
#include "store/tables/dependencies.hpp"
#include "store/tables/durable.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

// While a write waits, no output is relayed and no deadline is met.
constexpr Millis kBriefPatience = 100ms;
constexpr Millis kFirstBackOff = 20ms;
constexpr Millis kLongestBackOff = 1s;

// How long a fault must last to count as permanent.
constexpr Millis kFaultPatience = 2s;

/// The supervisor's loop is over by now, so these stay pending.
bool signalledToEnd() {
  sigset_t pending;
  sigpending(&pending);
  return std::ranges::any_of(std::array{SIGTERM, SIGINT, SIGHUP},
                             [&](int number) { return sigismember(&pending, number) == 1; });
}

}  // namespace

bool TaskRow::attempt(Millis patience, const std::function<void(Database&)>& work) {
  const std::string place = home_.root();
  try {
    // In a crowd a brief try gives up at once, and without an exception: a process's first costs
    // more CPU than a write.
    const Instant deadline = now() + patience;
    if (const auto seat = takeSeat(home_, patience == kBriefPatience ? now() : deadline)) {
      Database database(home_, Database::Access::Supervisor,
                        std::max(kBriefPatience, Millis(pollTimeout(deadline))));
      work(database);
      backOff_ = 0ms;
      return true;
    }
    lastCause_ = StoreError::Cause::Busy;
  } catch (const Error& error) {
    const auto* storeError = dynamic_cast<const StoreError*>(&error);
    lastCause_ = storeError != nullptr ? storeError->cause() : StoreError::Cause::Other;
    // A store that was moved just now is not gone.
    gone_ = lastCause_ == StoreError::Cause::Gone && home_.root() == place;
    // A brief wait that runs out is ordinary contention.
    const bool ordinary = lastCause_ == StoreError::Cause::Busy && patience == kBriefPatience;
    if (!ordinary && std::exchange(lastError_, error.what()) != error.what()) {
      logWarning(home_, id_, lastError_);
    }
  }
  backOff_ = std::clamp(backOff_ * 2, kFirstBackOff, kLongestBackOff);
  retryAt_ = now() + backOff_;
  return false;
}

bool TaskRow::insist(const std::function<void(Database&)>& work) {
  for (Instant faultSince = now(); !attempt(kToolPatience, work);) {
    if (lastCause_ == StoreError::Cause::Busy) faultSince = now();
    // A quota does not show in the free space, so no transaction has borrowed the reserve.
    if (lastCause_ == StoreError::Cause::Full && !diskIsFull(home_)) releaseReserve(home_);
    if (gone_ || now() >= faultSince + kFaultPatience || signalledToEnd()) return false;
    poll(nullptr, 0, pollTimeout(retryAt_));
  }
  return true;
}

std::optional<Admission> TaskRow::review(const TaskIds& released, int64_t revision,
                                         const PrepareAttempt& prepare) {
  Admission admission;
  const bool reviewed = attempt(kToolPatience, [&](Database& database) {
    recordLosses(database, released);
    // A start is synced: after a power cut, a row must not deny that its command ran.
    Transaction transaction(
        database, prepare ? Transaction::Durability::Synced : Transaction::Durability::Unsynced);
    admission = reviewTask(transaction, id_, revision, prepare);
    commitAndWake(transaction, admission.wake);
  });
  malloc_trim(0);  // A supervisor may now idle for days.
  return reviewed ? std::optional(admission) : std::nullopt;
}

std::optional<Admission> TaskRow::reviewBriefly(TaskIds& released, int64_t revision) {
  Admission admission;
  const bool reviewed = attempt(kBriefPatience, [&](Database& database) {
    std::erase_if(released, [&](const std::string& id) {
      const std::optional<Task> task = findTask(database, id);
      return !task || !task->running() || task->dormant() || isSupervised(home_, id);
    });
    Transaction transaction(database, Transaction::Durability::Unsynced, kBriefPatience);
    admission = reviewTask(transaction, id_, revision, nullptr);
    commitAndWake(transaction, admission.wake);
  });
  malloc_trim(0);
  return reviewed ? std::optional(admission) : std::nullopt;
}

void TaskRow::writeProgress(Database& database, const Progress& progress) const {
  Transaction transaction(database, Transaction::Durability::Unsynced);
  bg::recordProgress(transaction, id_, progress);
  const bool ready = progress.readyTime && progress.phase != Phase::Stopping;
  commitAndWake(transaction, ready ? settleReadiness(transaction, id_) : TaskIds{});
}

bool TaskRow::recordProgress(const Progress& progress) {
  const bool recorded =
      attempt(kBriefPatience, [&](Database& database) { writeProgress(database, progress); });
  malloc_trim(0);
  return recorded;
}

bool TaskRow::recordDurable() {
  return attempt(kBriefPatience, [&](Database& database) {
    Transaction transaction(database, Transaction::Durability::Synced);
    markDurable(transaction, id_);
    transaction.commit();
  });
}

bool TaskRow::recordAlert(const AlertEvents& events, const std::function<void()>& beforeCommit) {
  const bool recorded = attempt(kBriefPatience, [&](Database& database) {
    Transaction transaction(database, Transaction::Durability::Synced);
    bg::recordAlert(transaction, id_, events);
    beforeCommit();
    transaction.commit();
  });
  malloc_trim(0);
  return recorded;
}

bool TaskRow::finish(const Task& ended, const std::optional<StoredResult>& result,
                     const std::function<void(Transaction&)>& beforeEnd,
                     const std::function<void()>& committed) {
  bool recorded = false;
  bool hasRow = true;
  std::optional<std::string> nextRun;
  const auto write = [&](Database& database, const std::optional<StoredResult>& stored) {
    prepareFinish(database);
    Transaction transaction(database, Transaction::Durability::Synced);
    beforeEnd(transaction);
    const FinishedRun finished = finishRun(transaction, ended, stopAsked_);
    hasRow = finished.recorded || taskExists(database, id_);
    if (!hasRow) return;
    if (finished.recorded && stored) insertResult(transaction, id_, *stored);
    commitAndWake(transaction, finished.wake);
    recorded = finished.recorded;
    nextRun = finished.next;
    committed();
  };
  const auto writeWhatFits = [&](Database& database) {
    try {
      write(database, result);
    } catch (const StoreError& error) {
      // There may be room for the status, which must not wait for room for the result.
      if (!result || error.cause() != StoreError::Cause::Full) throw;
      write(database, StoredResult{.refusal = error.what()});
    }
  };
  while (!insist(writeWhatFits) || !hasRow) {
    const ReserveLoan loan(home_);
    // With nowhere at all to put the outcome, it is worth waiting for while the row may come back.
    if (keepOutcome(home_, ended, result) || gone_ || !hasRow || signalledToEnd()) break;
  }
  // A new supervisor would undo a shutdown.
  if (nextRun && !shutsDown_ && !signalledToEnd()) startNextRunAside(home_, *nextRun);
  return recorded;
}

}  // namespace bg
