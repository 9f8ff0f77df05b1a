#pragma once

#include <string>
#include <vector>

#include "cmd/agents/hook/host.hpp"

// All of a user's Codex windows share one server, which runs the hooks. Its events do not name the
// window, and SessionEnd is the same after /new as after /quit, a minute after either. So the two
// are told apart by whether the window is still there.

namespace bg {

/// Those of the `known` that live. If none does, the Codex processes whose terminal was typed at
/// last, which the kernel records to within eight seconds.
std::vector<Process> codexWindows(const HookCall& call, const std::vector<std::string>& known);

/// At SessionStart after /clear: clears the conversation that was in this window before, without
/// waiting for its SessionEnd. After /new that would be wrong, since it looks like the start of an
/// agent that works beside the first.
void clearCodexPredecessor(const HookCall& call);

/// At SessionEnd: gives the tasks to the conversation that has followed in its window. If there is
/// none yet, they wait for one until the window closes, and are then stopped.
void endCodexConversation(const HookCall& call);

}  // namespace bg
