#pragma once

#include <string>
#include <vector>

#include "cmd/mcp/arguments.hpp"
#include "cmd/mcp/worker.hpp"

namespace bg::mcp {

struct Tool {
  enum class Effect { Looks, Waits, Acts };

  std::string_view name;
  Effect effect;
  std::string description;
  std::vector<Parameter> parameters;

  /// Runs in a worker. It replies once, or throws.
  void (*run)(const Arguments& arguments, const std::string& owner, Caller& caller);
};

/// Throws ProtocolError if there is none of that name.
const Tool& findTool(const Json& name);

/// The tools as tools/list gives them.
Json describeTools();

}  // namespace bg::mcp
