#include "runtime/supervisor/task_row.hpp"

#include <malloc.h>
#include <poll.h>

#include "runtime/ipc/lifeline.hpp"
#include "runtime/output/warning_log.hpp"
#include "runtime/tasks/lost_tasks.hpp"
#include "store/base/error.hpp"
#include "store/tables/durable.hpp"

namespace bg {
namespace {

// While a write waits, no output is relayed and no deadline is met.
constexpr Millis kBriefPatience = 100ms;
constexpr Millis kFirstBackOff = 20ms;
constexpr Millis kLongestBackOff = 1s;

}  // namespace

bool TaskRow::attempt(Millis patience, const std::function<void(Database&)>& work) {
  try {
    Database database(home_, Database::Access::Supervisor, patience);
    work(database);
    backOff_ = 0ms;
    return true;
  } catch (const Error& error) {
    const auto* storeError = dynamic_cast<const StoreError*>(&error);
    const auto is = [&](StoreError::Cause cause) {
      return storeError != nullptr && storeError->cause() == cause;
    };
    gone_ = is(StoreError::Cause::Gone);
    // A brief wait that runs out is ordinary contention.
    const bool ordinary = is(StoreError::Cause::Busy) && patience == kBriefPatience;
    if (!ordinary && std::exchange(lastError_, error.what()) != error.what()) {
      logWarning(home_, id_, lastError_);
    }
  }
  backOff_ = std::clamp(backOff_ * 2, kFirstBackOff, kLongestBackOff);
  retryAt_ = now() + backOff_;
  return false;
}

void TaskRow::insist(const std::function<void(Database&)>& work) {
  while (!attempt(kToolPatience, work) && !gone_) poll(nullptr, 0, pollTimeout(retryAt_));
}

std::optional<Standing> TaskRow::review(const TaskIds& released, int64_t revision,
                                        const PrepareAttempt& prepare) {
  Standing standing;
  const bool reviewed = attempt(kBriefPatience, [&](Database& database) {
    recordLosses(database, released);
    // A start is synced: after a power cut, a row must not deny that its command ran.
    Transaction transaction(
        database, prepare ? Transaction::Durability::Synced : Transaction::Durability::Unsynced);
    standing = reviewTask(transaction, id_, revision, prepare);
    commitAndWake(transaction, standing.wake);
  });
  malloc_trim(0);  // A supervisor may now idle for days.
  return reviewed ? std::optional(standing) : std::nullopt;
}

bool TaskRow::recordProgress(const Progress& progress) {
  const bool recorded = attempt(kBriefPatience, [&](Database& database) {
    Transaction transaction(database, Transaction::Durability::Unsynced);
    bg::recordProgress(transaction, id_, progress);
    transaction.commit();
  });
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

bool TaskRow::finish(const Task& ended, const std::optional<StoredResult>& result,
                     const std::function<void()>& committed) {
  bool recorded = false;
  const auto write = [&](Database& database, const std::optional<StoredResult>& stored) {
    prepareFinish(database);
    Transaction transaction(database, Transaction::Durability::Synced);
    const Finished finished = finishTask(transaction, ended);
    if (finished.recorded && stored) insertResult(transaction, id_, *stored);
    commitAndWake(transaction, finished.wake);
    recorded = finished.recorded;
    committed();
  };
  insist([&](Database& database) {
    try {
      write(database, result);
    } catch (const StoreError& error) {
      // There may be room for the status, which must not wait for room for the result.
      if (!result || error.cause() != StoreError::Cause::Full) throw;
      write(database, StoredResult{.refusal = error.what()});
    }
  });
  return recorded;
}

}  // namespace bg
