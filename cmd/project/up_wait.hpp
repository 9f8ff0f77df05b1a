#pragma once

#include <deque>
#include <string>

#include "cmd/project/bring_up.hpp"
#include "runtime/wait/wait.hpp"

namespace bg {

/// Tells when a project is up, or has failed. Its owner steps `wait`, which must watch the store,
/// and calls look() after each step. A look costs the same however many tasks there are.
class UpWait {
 public:
  /// With `toTheEnd` it waits for the goals and the steps to end, also after a failure.
  UpWait(Database& database, Wait& wait, const Plan& plan, bool toTheEnd);

  /// When to look again if nothing happens. It is Instant::min() once there is no more to wait for.
  Instant look(const Watcher::Events& events);

  /// Whether the wait has reported the end of each task that has one. A row shows it sooner.
  [[nodiscard]] bool allEndsSeen() const;

  /// "db to listen on port 5432". Empty once there is no more to wait for.
  [[nodiscard]] const std::string& awaited() const { return awaited_; }

 private:
  enum class Goal {
    Ready,
    Ended,
    Steady,  ///< It tells no readiness, so it must run for a moment without failing.
    Tried    ///< Likewise if it has started. It is not waited for if it has not.
  };
  struct Open {
    std::string id;
    Goal goal;
    Instant givenUpAt = kNever;
  };

  /// As look(), for one task.
  Instant lookAt(const Open& open);
  Instant steadyAt(const Task& task);

  Database& database_;
  Wait& wait_;
  bool toTheEnd_;
  std::deque<Open> open_;  ///< None before one that it needs, so the first is what all wait for.
  std::string awaited_;
  std::string watchedAttempt_;
  Instant watchedSince_;
  bool failed_ = false;
};

/// `text` with the tasks' names in place of their IDs, as a file's author knows them.
std::string withNames(Database& database, std::string_view text);

/// Why a task of the plan is not as it should be. Empty if it is.
std::string troubleOf(const PlannedTask& planned, const Task& task, bool toTheEnd);

}  // namespace bg
