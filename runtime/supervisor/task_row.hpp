#pragma once

#include <functional>
#include <optional>
#include <string>

#include "store/base/error.hpp"
#include "store/model/alert.hpp"
#include "store/sqlite/database.hpp"
#include "store/tables/admission.hpp"
#include "store/tables/results.hpp"
#include "store/tables/task_writes.hpp"

namespace bg {

/// A supervisor's access to its own row. It connects for each write, so an idle supervisor holds no
/// connection. A write that fails is logged and reported, and the caller tries again at retryAt().
class TaskRow {
 public:
  TaskRow(const Home& home, std::string id) : home_(home), id_(std::move(id)) {}

  /// For a task that waits, and so can queue for the store as long as any tool. Records the loss of
  /// any of `released`, and then reviews the task. Nothing if that failed.
  std::optional<Admission> review(const TaskIds& released, int64_t revision,
                                  const PrepareAttempt& prepare);

  /// For a task that is at work. It waits only briefly, and leaves the tasks of `released` that are
  /// lost in there for the caller to settle.
  std::optional<Admission> reviewBriefly(TaskIds& released, int64_t revision);

  bool recordProgress(const Progress& progress);
  void writeProgress(Database& database, const Progress& progress) const;
  bool recordDurable();
  /// Calls `beforeCommit` under the writer lock.
  bool recordAlert(const AlertEvents& events, const std::function<void()>& beforeCommit);

  /// Stores the outcome, in a file if the database will not take it. Calls `beforeEnd` in each
  /// transaction that tries, and `committed` as soon as others can see the outcome in the row. Says
  /// whether this call wrote the terminal status.
  bool finish(const Task& ended, const std::optional<StoredResult>& result,
              const std::function<void(Transaction&)>& beforeEnd,
              const std::function<void()>& committed);

  /// Runs `work` on a connection until it succeeds, and says whether it did. It outwaits any lock,
  /// but not a fault that lasts, nor a signal to end.
  bool insist(const std::function<void(Database&)>& work);

  [[nodiscard]] Instant retryAt() const { return retryAt_; }

  /// Whether the store has been deleted.
  [[nodiscard]] bool gone() const { return gone_; }

  /// For a run of a schedule: no other is to follow, or the next is to be left dormant.
  void noteStopAsked() { stopAsked_ = true; }
  void noteShutdown() { shutsDown_ = true; }

 private:
  bool stopAsked_ = false;
  bool shutsDown_ = false;

  bool attempt(Millis patience, const std::function<void(Database&)>& work);

  const Home& home_;
  std::string id_;
  Millis backOff_ = 0ms;
  Instant retryAt_;
  std::string lastError_;
  StoreError::Cause lastCause_ = StoreError::Cause::Other;
  bool gone_ = false;
};

}  // namespace bg
