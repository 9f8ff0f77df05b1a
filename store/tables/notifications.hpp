#pragma once

#include <optional>
#include <string>

#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

namespace bg {

struct PendingNotification {
  std::string id;
  int64_t endOrder = 0;
};

/// The owner's oldest pending notification that came after `afterEndOrder`.
std::optional<PendingNotification> nextPending(Database& database, std::string_view owner,
                                               int64_t afterEndOrder, bool onlyWaking);

/// Records that a pending notification was handed over. Does nothing if none is pending.
void markNotified(Transaction& transaction, std::string_view id);

/// Records that a wait of the task's owner has reported its end. That also delivers the
/// notification, unless the task has a completion hook.
void markCollected(Transaction& transaction, std::string_view id);

void setDeliveryError(Transaction& transaction, std::string_view id,
                      const std::optional<std::string>& error);

/// Whether the task has an --on-failure script.
bool hasFailureHook(Database& database, std::string_view id);

}  // namespace bg
