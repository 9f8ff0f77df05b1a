#pragma once

#include <optional>
#include <string>

#include "store/sqlite/database.hpp"

namespace bg {

/// What a completed task left in its result file, or why that was not stored.
struct StoredResult {
  std::string content;
  std::optional<std::string> refusal;
  bool retrieved = false;
};

/// What stands for the `id` below when the result is an item's: "BATCH/NUMBER".
std::string itemResultId(std::string_view batch, int64_t number);

void insertResult(Transaction& transaction, std::string_view id, const StoredResult& result);
std::optional<StoredResult> findResult(Database& database, std::string_view id);

/// Sets whether the result has been retrieved, and says whether that changed it.
bool setRetrieved(Transaction& transaction, std::string_view id, bool retrieved);

}  // namespace bg
