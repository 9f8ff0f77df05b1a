#pragma once

#include "cmd/agents/mcp/call_context.hpp"

namespace bg::mcp {

/// Serves MCP on stdin and stdout until the input ends or the client has gone. Waits are then
/// dropped, other calls are answered, and tasks go on. This process never opens the store.
void serve(const ServerSettings& settings);

}  // namespace bg::mcp
