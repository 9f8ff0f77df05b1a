#pragma once

#include "cmd/hook/conversation.hpp"
#include "cmd/hook/host.hpp"

namespace bg {

/// Blocks until notifications that wake are pending, and delivers them on stderr.
///
/// Returns false, having delivered nothing, if another process already waits for this
/// conversation, if no running task could wake it, or once the conversation or its host has ended.
bool awaitWake(Conversation& conversation, const Host& host);

}  // namespace bg
