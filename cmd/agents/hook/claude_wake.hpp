#pragma once

#include "cmd/agents/hook/host.hpp"

namespace bg {

/// Whether this Claude Code runs an asyncRewake hook in the background. In print mode it waits for
/// the hook, and drops what it says.
bool claudeCanBeWoken();

/// Blocks until a notification that wakes is pending, and says so on stderr. That is only a ring:
/// the host would mangle a notification there, and never tell whether the model got it.
///
/// Returns false, having said nothing, if another process already waits for this owner, if no
/// running task could wake it, or once the conversation or its host has ended.
bool ringWhenDue(HookCall& call);

}  // namespace bg
