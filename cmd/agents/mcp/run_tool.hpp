#pragma once

#include "cmd/agents/mcp/tools.hpp"

namespace bg::mcp {

/// bg_run.
Tool runTool();

}  // namespace bg::mcp
