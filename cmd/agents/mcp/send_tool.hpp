#pragma once

#include "cmd/agents/mcp/tools.hpp"

namespace bg::mcp {

/// bg_send.
Tool sendTool();

}  // namespace bg::mcp
