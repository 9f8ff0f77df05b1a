#pragma once

#include <string>

#include "cmd/agents/hook/ledger.hpp"

// What a process that waits to wake a host asks each time that it looks.

namespace bg {

/// Ask this before checkForWake(): a task that ends in between is then in both, not in neither.
bool runningTaskCouldRing(Database& database, const std::string& owner);

enum class WakeNeed { Nothing, Claimed, Ring };

/// Of the notifications that wake, are not on offer, and ended after `position`.
WakeNeed checkForWake(Database& database, const std::string& owner, const Ledger& ledger,
                      Claims& claims, int64_t position = 0);

}  // namespace bg
