#pragma once

#include "cmd/agents/mcp/tools.hpp"

namespace bg::mcp {

Tool upTool();

}  // namespace bg::mcp
