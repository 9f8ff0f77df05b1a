#pragma once

#include <optional>
#include <string>

#include "store/sqlite/database.hpp"

namespace bg {

struct FinishedCounts {
  int64_t completed = 0;
  int64_t failed = 0;
  int64_t killed = 0;
};

/// Counts the finished tasks of the store, or of one owner. No completed task's row is read.
FinishedCounts countFinished(Database& database, const std::optional<std::string>& owner);

}  // namespace bg
