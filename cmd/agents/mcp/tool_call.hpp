#pragma once

#include <string>

#include "cmd/agents/mcp/arguments.hpp"
#include "cmd/agents/mcp/call_context.hpp"
#include "cmd/agents/mcp/worker.hpp"
#include "runtime/lookup/lookup.hpp"
#include "runtime/wait/wait.hpp"

namespace bg::mcp {

/// The most that a brief reply holds, unless `maxBytes` asks for more.
inline constexpr int64_t kBriefBytes = int64_t{8} * 1024;

/// One call of a tool, in its worker, with the steps that several tools share.
struct ToolCall {
  Arguments arguments;
  CallContext context;
  Caller& caller;
  bool brief;
  mutable std::optional<std::string>
      remarkOnName;  ///< Heads the reply, if a name has led to another's task.

  /// The task of the argument taskId.
  [[nodiscard]] Task namedTask(Database& database, Intent intent = Intent::Look) const;

  /// The text of a reply or an error, after the remark if there is one.
  [[nodiscard]] std::string remarked(const std::string& text) const;

  /// A brief reply is the text alone.
  void reply(const std::string& message, Json structured) const;

  /// Some hosts show the model only the structured result, so the text is also in there.
  void replyAbout(const Task& task, const std::string& message,
                  const Json& more = Json::object()) const;

  /// Blocks until the task ends, `patience` passes or the host's own limit is near. Sends progress
  /// when it changes, and as a heartbeat. Throws Cancelled.
  void block(Database& database, Wait& wait, const std::string& id, std::optional<Millis> patience,
             bool orReady = false) const;
};

std::string statusLine(Database& database, const Task& task);

/// A finished task's outcome, and the end of its output.
std::string outcomeWithOutput(Database& database, const Task& task);

}  // namespace bg::mcp
