#pragma once

#include "cmd/agents/mcp/tools.hpp"

namespace bg::mcp {

/// bg_wait.
Tool waitTool();

}  // namespace bg::mcp
