#pragma once

#include <string>
#include <vector>

#include "cmd/agents/mcp/tool_call.hpp"

namespace bg::mcp {

struct Tool {
  enum class Effect { Looks, Waits, Acts };

  std::string_view name;
  Effect effect;
  std::string description;
  std::vector<Parameter> parameters;

  /// Runs in a worker. It replies once, or throws.
  void (*run)(const ToolCall& call);
};

/// Throws ProtocolError if there is none of that name.
const Tool& findTool(const Json& name);

/// The tools as tools/list gives them.
Json describeTools(bool brief);

}  // namespace bg::mcp
