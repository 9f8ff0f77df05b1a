#pragma once

#include <optional>
#include <string>

#include "store/base/file.hpp"
#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

// Every notification goes the same way, whoever carries it: claim, hand over, acknowledge.
//
// A claim is a POSIX lock on one byte of locks/claims, so it costs no write and ends with the
// process that made it. Only the acknowledgement is stored. A carrier that dies before it has
// acknowledged therefore leaves the notification pending, for the next one.

namespace bg {

/// The claims of this process. There can be only one at a time, because POSIX drops all of a
/// process's locks on a file when it closes any descriptor for it. That close also wakes the
/// readers who are blocked on the store, and the locks are gone by then.
class Claims {
 public:
  explicit Claims(const Home& home) : path_(home.claims()) {}

  /// False if another process has the claim. A task can be claimed before it ends.
  bool take(std::string_view id);
  void release(std::string_view id);

 private:
  std::string path_;
  Fd file_;
};

/// Records that these notifications were handed over.
void acknowledge(Database& database, const TaskIds& ids);

/// Records, in bg.log and as `deliveryError`, why a hand-over failed. They stay pending.
void recordFailedDelivery(Database& database, const TaskIds& ids, const std::string& cause);

/// One owner's pending notifications, oldest first.
class Inbox {
 public:
  enum class Mode {
    Claim,  ///< A notification is offered to one process at a time.
    Peek    ///< All that are pending are offered, and nothing is claimed.
  };

  /// Records the owner's lost tasks, so that their notifications are among those offered.
  Inbox(Database& database, std::string owner, Mode mode);

  /// The next notification that this pass has not offered.
  std::optional<Task> next();

  /// Whether a notification that wakes is on offer. It is claimed, so next() will come to it.
  bool hasWaking();

  /// Starts a new pass, which finds what others have let go since the last.
  void rewind() { position_ = 0; }

  /// Call once the hand-over has succeeded.
  void acknowledge(const TaskIds& ids);

 private:
  std::optional<Task> find(int64_t& position, bool onlyWaking);

  Database& database_;
  std::string owner_;
  Mode mode_;
  Claims claims_;
  int64_t position_ = 0;
};

}  // namespace bg
