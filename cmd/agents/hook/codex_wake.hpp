#pragma once

#include "cmd/agents/hook/ledger.hpp"

namespace bg {

/// Whether a message that is queued for this Codex will start a turn.
bool codexCanBeWoken(const HookCall& call);

/// Puts up the bell. If a task could ring it and no process waits for that yet, leaves one behind,
/// since Codex would wait for a hook that did so itself.
///
/// That process rings with `codex queue` when a notification that wakes is pending between two
/// turns. It ends once no task could ring, or with the host.
void keepCodexBell(HookCall& call);

}  // namespace bg
