#pragma once

#include "cmd/agents/hook/host.hpp"

namespace bg {

/// At PreToolUse: adds to a call of bg-mcp what only the hook knows, which is whose call it is,
/// where its shell stands and whether a wake will come. It decides nothing about permission.
void addCallContext(const HookCall& call);

}  // namespace bg
