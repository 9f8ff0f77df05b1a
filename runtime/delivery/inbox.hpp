#pragma once

#include <optional>
#include <string>

#include <map>
#include "runtime/delivery/claims.hpp"
#include "store/model/alert.hpp"
#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"
#include "store/tables/notifications.hpp"

namespace bg {

/// What an owner is told: the end of a task, or an alert from it.
struct Notice {
  Task task;
  std::optional<Alert> alert;

  /// By which it is claimed and acknowledged.
  [[nodiscard]] std::string key() const { return alert ? alert->key.text() : task.id; }
  [[nodiscard]] bool wakes() const { return alert || task.trigger; }
};

/// Records that the notices with these keys were handed over. `counts` has those that alerts were
/// shown with, where the caller knows them.
void acknowledge(Database& database, const std::vector<std::string>& keys,
                 const std::map<std::string, int64_t>& counts = {});

/// Records why a hand-over failed: in bg.log, and for an end as `deliveryError`. They stay pending.
void recordFailedDelivery(Database& database, const std::vector<std::string>& keys,
                          const std::string& cause);

/// One owner's pending alerts and then its notifications, each oldest first.
class Inbox {
 public:
  enum class Mode {
    Claim,  ///< A notification is offered to one process at a time.
    Hold,   ///< Likewise, for a reader that keeps any number and acknowledges none.
    Peek    ///< All that are pending are offered, and nothing is claimed.
  };

  /// Kills what is left of the owner's lost tasks and records them, so that their notifications are
  /// among those offered.
  /// With a `place`, as in TaskFilter, only its tasks' are; that is not for Mode::Hold.
  static Inbox settleAndOpen(Database& database, std::string owner, Mode mode,
                             std::optional<std::string> place = {});

  [[nodiscard]] Database& database() const { return database_; }

  /// The next that this pass has not offered.
  std::optional<Notice> next();

  /// Claims a notification that wakes, so that next() will come to it. False if none is on offer.
  bool claimWaking();

  /// Starts a new pass, which finds what others have let go since the last, and what is new. It may
  /// leave out what has been offered.
  void rewind();

  /// Call once the hand-over has succeeded.
  void acknowledge(const std::vector<std::string>& keys);

 private:
  Inbox(Database& database, std::string owner, Mode mode, std::optional<std::string> place);

  std::optional<Notice> findAlert();
  std::optional<Task> find(int64_t& position, bool onlyWaking);

  Database& database_;
  std::string owner_;
  Mode mode_;
  std::optional<std::string> place_;
  Claims claims_;
  std::map<std::string, int64_t> offeredAlerts_;  ///< With the count that each had.
  int64_t position_ = 0;
  std::optional<PendingNotification> lastOffered_;
  int64_t firstPassedOver_ = INT64_MAX;  ///< The end order of one that another reader had.
};

}  // namespace bg
