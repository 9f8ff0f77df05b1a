#pragma once

#include <string_view>

// A user in a shell has commands and flags, and an agent has tools and arguments. A message that
// can reach both must name what its reader has.

namespace bg {

/// From now on, this process words its messages for an agent.
void addressAgent();

/// The one of the two that is for this process's reader.
std::string_view worded(std::string_view forShell, std::string_view forAgent);

}  // namespace bg
