#pragma once

#include <optional>
#include <vector>

#include "store/model/alert.hpp"
#include "store/sqlite/database.hpp"

// A task has at most one pending alert, and later events fold into it. So it can grow between being
// read and being acknowledged. Its first carrier therefore notes the count that it has read, and
// what came after that becomes the next alert.

namespace bg {

/// Folds `events` into the task's pending alert, or makes a new one of them, which is raised no
/// sooner than kAlertInterval after the one before. Does nothing if the task has no row.
void recordAlert(Transaction& transaction, std::string_view id, const AlertEvents& events);

/// Nothing once it is delivered.
std::optional<Alert> pendingAlertOf(Database& database, std::string_view id);
std::optional<Alert> newestAlertOf(Database& database, std::string_view id);

struct PendingAlert {
  AlertKey key;
  Millis wait;  ///< Until it is raised; 0 if it is.
  bool offered = false;
};

/// The owner's, oldest first.
std::vector<PendingAlert> pendingAlerts(Database& database, std::string_view owner);

/// When the next of those is raised that is not yet.
Instant nextAlertTime(Database& database, std::string_view owner);

/// How long it is until an alert with this Alert::time is raised, if its task runs.
Millis timeUntilRaised(int64_t alertTime);

/// Reads an alert for its hand-over. Nothing if it is no longer pending.
std::optional<Alert> offerAlert(Database& database, const AlertKey& key);

/// Records that it was handed over with the count `shown`; if that is unknown, as it was when it
/// was first offered.
void markAlertNotified(Transaction& transaction, const AlertKey& key,
                       std::optional<int64_t> shown = {});

}  // namespace bg
