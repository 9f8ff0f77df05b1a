#pragma once

#include "cmd/hook/steps.hpp"

namespace bg {

/// Blocks until notifications that wake are pending, and delivers them.
///
/// Returns false, having delivered nothing, if another process already waits for this
/// conversation, if no running task could wake it, or once the conversation or its host has ended.
bool awaitWake(HookCall& call, const HandOver& handOver);

}  // namespace bg
