#include "cmd/agents/hook/claude_tool_call.hpp"

#include <nlohmann/json.hpp>

#include "cmd/agents/hook/claude_wake.hpp"
#include "cmd/cli/console.hpp"
#include "store/base/strings.hpp"

namespace bg {
namespace {

/// The Bash tool runs the scripts that hooks have left in $CLAUDE_ENV_FILE before each command.
/// A task's bash is pointed at them too. Their values may be secret, so they stay out of the call,
/// which the host shows and records.
Json shellVariables(const HookEvent& event) {
  Json variables{{"CLAUDE_CODE_SESSION_ID", event.conversationId()}};
  std::string folder = environmentValue("CLAUDE_CONFIG_DIR");
  if (folder.empty()) folder = environmentValue("HOME") + "/.claude";
  folder += "/session-env/" + event.conversationId();
  const std::string plugin = environmentValue("CLAUDE_PLUGIN_ROOT");
  if (plugin.empty() || listDirectory(folder).empty()) return variables;
  variables["BG_SESSION_SCRIPTS"] = folder;
  variables["BG_BASH_ENV"] = environmentValue("BASH_ENV");
  variables["BG_PLUGIN_ROOT"] = plugin;
  // bash expands this, so a path in it would not stay text.
  variables["BASH_ENV"] = "$BG_PLUGIN_ROOT/session-env.sh";
  return variables;
}

}  // namespace

void addCallContext(const HookCall& call) {
  const HookEvent& event = call.event;
  Json input = event.json().value("tool_input", Json());
  if (!event.text("tool_name").starts_with("mcp__plugin_bg_bg__") || !input.is_object()) return;
  Json context{{"owner", call.conversation.owner()}, {"cwd", event.text("cwd")}};
  if (const std::string tool = event.text("tool_name");
      tool.ends_with("__bg_run") || tool.ends_with("__bg_up")) {
    context["env"] = shellVariables(event);
    // A subagent's wake goes to its parent.
    context["wakes"] = claudeCanBeWoken() && event.text("agent_id").empty();
  }
  if (const auto limit = toInteger(trimmed(environmentValue("MCP_TOOL_TIMEOUT"))); limit > 0) {
    constexpr double kSecondsPerMilliOfLimit = 0.8 / 1000;
    context["longestWaitSeconds"] = static_cast<double>(*limit) * kSecondsPerMilliOfLimit;
  }
  input["_bg"] = std::move(context);
  printLine(jsonText(
      {{"hookSpecificOutput", {{"hookEventName", event.name()}, {"updatedInput", input}}}}));
}

}  // namespace bg
