#pragma once

#include <list>
#include <string>
#include <vector>

#include "cmd/agents/mcp/worker.hpp"

namespace bg::mcp {

/// One line from the client, with a message or a batch of them, until it is answered.
struct Exchange {
  struct Call {
    Worker worker;
    bool blocks;
  };

  bool batch = false;
  std::vector<std::string> replies;  ///< Those that needed no worker, as JSON text.
  std::list<Call> calls;

  /// Writes the answer if every call has replied, and says whether they had.
  bool tryAnswer();
};

}  // namespace bg::mcp
