#pragma once

#include <optional>
#include <string>

#include "store/sqlite/database.hpp"

// What the items of a batch report. A report belongs to one attempt. A retry does not wait for its
// row, so whichever comes first, its report or the runner's word of it, drops the earlier report.

namespace bg {

struct ItemAttempt {
  int64_t number = 0;
  std::optional<int> attempt;  ///< From 1. Unset for the latest that is recorded.
};

/// What the attempt has reported so far, as a JSON object. Nothing if it is not running.
std::optional<std::string> findItemReport(Database& database, std::string_view batch,
                                          const ItemAttempt& item);

/// Replaces that. With no `json`, it only records that the attempt has begun.
void setItemReport(Transaction& transaction, std::string_view batch, const ItemAttempt& item,
                   const std::optional<std::string>& json);

}  // namespace bg
