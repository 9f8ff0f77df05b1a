#pragma once

#include <optional>
#include <string>

#include "store/sqlite/database.hpp"

namespace bg {

/// The number of the item that is `steps` after the number `from`, or before it if that is
/// negative, or else of the farthest that there is. Nothing if there is none on that side. `status`
/// is "running" or "failed", to count only such items.
std::optional<int64_t> stepThroughItems(Database& database, std::string_view id,
                                        const std::optional<std::string>& status, int64_t from,
                                        int64_t steps);

}  // namespace bg
