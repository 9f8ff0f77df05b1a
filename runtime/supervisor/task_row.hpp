#pragma once

#include <functional>
#include <optional>
#include <string>

#include "store/sqlite/database.hpp"
#include "store/tables/results.hpp"
#include "store/tables/schedule.hpp"
#include "store/tables/task_writes.hpp"

namespace bg {

/// A supervisor's access to its own row. It connects for each write, so an idle supervisor holds no
/// connection. A write that fails is logged and reported, and the caller tries again at retryAt().
class TaskRow {
 public:
  TaskRow(const Home& home, std::string id) : home_(home), id_(std::move(id)) {}

  /// Records the loss of any of `released`, and then reviews the task. Nothing if that failed.
  std::optional<Standing> review(const TaskIds& released, int64_t revision,
                                 const PrepareAttempt& prepare);

  bool recordProgress(const Progress& progress);
  bool recordDurable();

  /// Keeps trying until the outcome is stored or the store is gone. Calls `committed` as soon as
  /// others can see it. Says whether this call wrote the terminal status.
  bool finish(const Task& ended, const std::optional<StoredResult>& result,
              const std::function<void()>& committed);

  /// Runs `work` on a connection until it succeeds or the store is gone.
  void insist(const std::function<void(Database&)>& work);

  [[nodiscard]] Instant retryAt() const { return retryAt_; }

  /// Whether the store has been deleted.
  [[nodiscard]] bool gone() const { return gone_; }

 private:
  bool attempt(Millis patience, const std::function<void(Database&)>& work);

  const Home& home_;
  std::string id_;
  Millis backOff_ = 0ms;
  Instant retryAt_;
  std::string lastError_;
  bool gone_ = false;
};

}  // namespace bg
