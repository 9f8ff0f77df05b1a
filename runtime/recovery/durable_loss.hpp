#pragma once

#include <optional>
#include <vector>

#include "runtime/ipc/handoff.hpp"
#include "store/base/error.hpp"
#include "store/sqlite/database.hpp"

namespace bg {

/// The part of one settling of losses that concerns durable tasks. It holds the revival lock from
/// the first such task on, and lets the hooks of those that are lost run when it is destroyed.
class DurableLosses {
 public:
  DurableLosses(Database& database, Millis patience) : database_(database), patience_(patience) {}

  /// For a durable task that runs without a supervisor. Says whether there is something to settle,
  /// and if so brings `task` up to date.
  bool takeCharge(Task& task);

  /// Why some task had to be left alone, if one had.
  [[nodiscard]] const std::optional<StoreError>& obstacle() const { return obstacle_; }

  /// Makes `settled`, which reads as lost, dormant or killed if that is what becomes of the task.
  /// Nothing goes on beside processes of its own that would not die.
  void decide(const Task& before, bool remainsAreGone, Task& settled);

  /// For a task whose end was kept in a file, and that has been taken charge of.
  void deliverLate(Task& ended);

 private:
  [[nodiscard]] bool needsSettling(const Task& task) const;
  void prepareHook(Assignment assignment, Task& lost);

  Database& database_;
  Millis patience_;
  std::optional<WriterLock> lock_;
  std::optional<StoreError> obstacle_;
  std::vector<Handoff> hooks_;
};

}  // namespace bg
