#pragma once

#include <map>
#include <set>
#include <string>

#include "runtime/delivery/claims.hpp"
#include "runtime/delivery/inbox.hpp"
#include "runtime/wait/events.hpp"
#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

namespace bg {

/// A wait for some tasks to end. It settles a loss the moment it happens, and waits on for a
/// dormant task.
class Wait {
 public:
  /// With a `collector`, the wait delivers that owner's notifications: it claims them now, so that
  /// no inbox announces an end that this wait is about to report.
  Wait(Database& database, const TaskIds& ids, std::optional<std::string> collector = {},
       std::optional<Claims> earlierClaims = {});

  /// Revives the dormant tasks that it waits on, now and from now on.
  void revive();

  /// For further subscriptions.
  Watcher& watcher() { return watcher_; }

  [[nodiscard]] const std::set<std::string>& running() const { return running_; }

  /// Blocks until something happens. The events' `released` are those of its tasks that have ended.
  Watcher::Events step(Instant deadline = kNever);

  /// One of its tasks as it is now.
  Task task(const std::string& id);

  /// From now on, keeps the alerts of the collector's tasks among them from every inbox.
  void claimAlerts();

  /// Up to `most` of those that are raised, and that nobody has been offered. They are for the
  /// caller to hand over and acknowledge.
  std::vector<Notice> takeAlerts(size_t most);

  /// Call once the ends of `ids` have been reported. Records that for those of the collector.
  void collect(const TaskIds& ids);

  /// From now on it waits for a locked store no longer than until `deadline`.
  void giveUpAt(Instant deadline) { deadline_ = deadline; }

 private:
  void lookAfterDormant(TaskIds& released);

  Database& database_;
  std::optional<std::string> collector_;
  Instant deadline_ = kNever;
  Watcher watcher_;
  Claims claims_;
  std::set<std::string> running_;
  std::set<std::string> dormant_;  ///< Those of `running_` that have no lifeline to watch.
  std::optional<std::map<std::string, int>> revivals_;  ///< How often it has revived each.
  std::set<std::string> own_;                           ///< The collector's, that may have alerts.
  std::set<std::string> uncollected_;
  std::map<std::string, Task>
      ended_;  ///< Kept in case the store is busy, or they are cleaned away.
};

}  // namespace bg
