#pragma once

#include <string>

#include "cmd/agents/hook/ledger.hpp"

// What a process that waits to wake a host asks each time that it looks.

namespace bg {

/// Ask this before checkForWake(): a task that ends in between is then in both, not in neither.
bool runningTaskCouldRing(Database& database, const std::string& owner);

/// The pending notices that wake, with the alerts whose time is still to come.
Keys wakingKeys(Database& database, const std::string& owner);

struct WakeNeed {
  std::optional<std::string> key;  ///< The notice to ring for.
  bool mayCome = false;            ///< One is claimed by another, or its time is still to come.

  explicit operator bool() const { return key || mayCome; }
};

/// Of the notices that wake, but for those that the ledger has dealt with and the `passedOver`.
WakeNeed checkForWake(Database& database, const std::string& owner, const Ledger& ledger,
                      Claims& claims, const Keys& passedOver = {});

}  // namespace bg
