#pragma once

#include "cmd/agents/mcp/tools.hpp"

namespace bg::mcp {

/// bg_status.
Tool statusTool();

}  // namespace bg::mcp
