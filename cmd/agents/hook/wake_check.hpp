#pragma once

#include <string>

#include "cmd/agents/hook/ledger.hpp"

// What a process that waits to wake a host asks each time that it looks.

namespace bg {

/// Ask this before whatIsDue(): a task that ends in between is then in both, not in neither.
bool runningTaskCouldRing(Database& database, const std::string& owner);

enum class Due { Nothing, Claimed, Ring };

/// Of the notifications that wake, are not on offer, and ended after `position`.
Due whatIsDue(Database& database, const std::string& owner, const Ledger& ledger, Claims& claims,
              int64_t position = 0);

}  // namespace bg
