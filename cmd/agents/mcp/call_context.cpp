#include "cmd/agents/mcp/call_context.hpp"

#include "cmd/agents/hook/codex_thread.hpp"
#include "cmd/agents/hook/conversation.hpp"
#include "cmd/agents/mcp/protocol.hpp"
#include "runtime/lookup/owner.hpp"
#include "store/base/strings.hpp"
#include "store/model/home.hpp"

namespace bg::mcp {
namespace {

std::optional<std::string> textIn(const Json& value) {
  if (!value.is_string() || value.get_ref<const std::string&>().empty()) return std::nullopt;
  return value.get<std::string>();
}

/// A Codex subagent has a thread of its own, within the session of the conversation.
std::optional<std::string> codexSessionOf(const Json& meta) {
  const std::optional<std::string> thread = textIn(memberOf(meta, "threadId"));
  return thread ? textIn(memberOf(meta, "sessionId")).value_or(*thread) : thread;
}

/// Codex lets no hook add to a call without also approving it.
void addCodexContext(CallContext& context, const Json& meta, bool launches) {
  const std::optional<std::string> session = codexSessionOf(meta);
  if (!session) return;
  const CodexThread thread = readCodexThread({Home::locate(), context.owner, *session});
  if (!thread.directory.empty()) context.directory = thread.directory;
  if (launches) context.environment = codexShellVariables(thread, *session);
  if (memberOf(meta, "threadId") != *session) context.wakes = false;
}

std::string ownerOfCall(const Json& added, const Json& meta, const ServerSettings& settings) {
  // The user's choice first, and the call's word before the variables from the server's start.
  if (settings.owner || !trimmed(environmentValue("BG_OWNER")).empty()) {
    return currentOwner(settings.owner);
  }
  std::optional<std::string> owner = textIn(memberOf(added, "owner"));
  if (!owner) owner = codexSessionOf(meta);
  return currentOwner(owner);
}

/// For the hosts that cancel a call in spite of its progress.
std::optional<Millis> longestWaitOf(const Client& client) {
  if (client.name.starts_with("codex")) return 280s;
  if (client.name.starts_with("gemini")) return 580s;
  return std::nullopt;
}

}  // namespace

CallContext contextOf(const Request& request, const Client& client,
                      const ServerSettings& settings) {
  const Json& added = memberOf(memberOf(request.params, "arguments"), kContextArgument);
  CallContext context{.owner = ownerOfCall(added, memberOf(request.params, "_meta"), settings),
                      .directory = textIn(memberOf(added, "cwd")).value_or(settings.directory),
                      .longestWait = longestWaitOf(client),
                      .plain = settings.brief || memberOf(added, "plain") == true,
                      .byUser = memberOf(added, "byUser") == true};
  const Json& tool = memberOf(request.params, "name");
  addCodexContext(context, memberOf(request.params, "_meta"), tool == "bg_run" || tool == "bg_up");
  for (const auto& variable : memberOf(added, "env").items()) {
    if (variable.value().is_string()) context.environment[variable.key()] = variable.value();
  }
  if (const Json& wakes = memberOf(added, "wakes"); wakes.is_boolean()) context.wakes = wakes;
  if (const Json& seconds = memberOf(added, "longestWaitSeconds"); seconds.is_number()) {
    context.longestWait = Millis(std::llround(std::clamp(seconds.get<double>(), 0.0, 1e9) * 1000));
  }
  return context;
}

}  // namespace bg::mcp
