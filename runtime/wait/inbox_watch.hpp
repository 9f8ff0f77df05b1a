#pragma once

#include <string>

#include "runtime/wait/events.hpp"
#include "store/sqlite/database.hpp"

namespace bg {

/// Blocks an inbox reader until it is worth looking again.
class InboxWatch {
 public:
  /// Construct before the first look.
  InboxWatch(Database& database, std::string owner);

  Watcher& watcher() { return watcher_; }

  /// Records the loss of any task that it is woken by.
  Watcher::Events step(Instant deadline = kNever);

 private:
  void watchRunningTasks();

  Database& database_;
  std::string owner_;
  Watcher watcher_;
  Instant nextAlert_ = kNever;  ///< As of before the caller's last look.
};

}  // namespace bg
