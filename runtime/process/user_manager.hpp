#pragma once

#include <string>
#include <vector>

#include "runtime/process/environment.hpp"

// systemd's manager for the user, whose cgroups outlast a login and the service that started a
// task.

namespace bg {

/// Words that, put before a command, start it under the same pid in a scope of its own: the best
/// form first, then one for an older systemd. None if no manager runs. With `delegated` the
/// command may make cgroups inside it.
std::vector<std::vector<std::string>> ownScopePrefixes(const std::string& unit, bool delegated);

/// Adds what those words need to find the manager.
void pointAtManager(Environment& environment);

/// Whether a manager runs that will stop, with its scopes, at the user's last logout.
bool managerEndsAtLogout();

}  // namespace bg
