#pragma once

#include "cmd/agents/mcp/tools.hpp"

namespace bg::mcp {

/// bg_logs.
Tool logsTool();

}  // namespace bg::mcp
