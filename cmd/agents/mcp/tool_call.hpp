#pragma once

#include <functional>
#include <string>

#include "cmd/agents/mcp/arguments.hpp"
#include "cmd/agents/mcp/call_context.hpp"
#include "cmd/agents/mcp/task_reports.hpp"
#include "cmd/agents/mcp/worker.hpp"
#include "runtime/lookup/lookup.hpp"
#include "runtime/wait/wait.hpp"

namespace bg::mcp {

/// The most that a brief reply holds, unless `maxBytes` asks for more.
inline constexpr int64_t kBriefBytes = int64_t{8} * 1024;

inline constexpr const char* kTaskIdHelp = "A task's ID, name, or 'last'.";

/// What a call blocks for, short of the end of all its tasks.
struct Goal {
  static constexpr Instant kReached = Instant::min();

  Instant deadline = kNever;  ///< From ToolCall::deadlineAfter().

  /// Asked at the start, with no events, and after each step. It says when to stop if nothing more
  /// happens: kReached, kNever, or a time in between.
  std::function<Instant(const Watcher::Events&)> stopTime = [](const auto&) { return kNever; };
};

/// One call of a tool, in its worker, with the steps that several tools share.
struct ToolCall {
  Arguments arguments;
  CallContext context;
  Caller& caller;
  bool brief;
  mutable std::optional<std::string>
      remarkOnName;  ///< Heads the reply, if a name has led to another's task.

  mutable std::vector<Notice> alerts;  ///< They come next, and the reply delivers them.

  /// The ID that `text` stands for, from the conversation's directory and for its owner.
  [[nodiscard]] std::string meantId(Database& database, std::string_view text, Intent intent) const;

  /// The task of the argument taskId.
  [[nodiscard]] Task namedTask(Database& database, Intent intent = Intent::Look) const;

  /// The argument cwd, or else the conversation's directory, which may be gone. Throws UsageError
  /// if the argument is no directory.
  [[nodiscard]] std::string directory() const;

  /// Takes on the variables of the conversation's shell. A worker is a process of its own, so they
  /// reach only the tasks of this call.
  void adoptEnvironment() const;

  /// The owner whose notifications the reply delivers, for a Wait.
  [[nodiscard]] std::optional<std::string> collector() const;

  /// The text of a reply or an error, after the remark and the alerts.
  [[nodiscard]] std::string remarked(const std::string& text) const;

  /// A brief reply is the text alone.
  void reply(const std::string& message, Json structured) const;

  /// Some hosts show the model only the structured result, so the text is also in there.
  void replyAbout(const Task& task, const std::string& message,
                  const Json& more = Json::object()) const;

  /// When `patience` has passed, or before that the host's own limit is near.
  [[nodiscard]] Instant deadlineAfter(std::optional<Millis> patience) const;

  /// Puts alerts of the wait's tasks into the reply. Says whether there are any.
  bool takeAlerts(Wait& wait) const;

  /// Blocks until all the tasks have ended, one has an alert, or the goal says to stop. Sends
  /// progress when it changes, and as a heartbeat. Throws Cancelled.
  void block(Database& database, Wait& wait, const Goal& goal) const;

 private:
  void send(const std::string& text, Json structured) const;
};

}  // namespace bg::mcp
