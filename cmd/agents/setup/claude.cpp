#include "cmd/agents/setup/plugin_copy.hpp"
#include "cmd/agents/setup/steps.hpp"

namespace bg {
namespace {

Json claudeFile(std::string_view name) {
  return readSettings(userFolder("CLAUDE_CONFIG_DIR", ".claude").append("/").append(name));
}

/// Null if it is not installed, and false if the user has turned it off.
Json claudePluginSwitch() {
  return claudeFile("settings.json").value("/enabledPlugins/bg@bg"_json_pointer, Json());
}

SetupState claudeState() {
  return PluginCopy("claude").state(claudePluginSwitch() == true);
}

void unregisterFromClaude(Changes& changes) {
  if (!claudePluginSwitch().is_null()) {
    runInstaller({"claude", "plugin", "uninstall", "bg@bg"}, changes);
  }
  if (claudeFile("plugins/known_marketplaces.json").contains("bg")) {
    runInstaller({"claude", "plugin", "marketplace", "remove", "bg"}, changes);
  }
}

void installInClaude(Changes& changes) {
  const PluginCopy plugin("claude");
  plugin.write(changes);
  // Claude Code would keep its own copy of a plugin whose version is the same.
  unregisterFromClaude(changes);
  runInstaller({"claude", "plugin", "marketplace", "add", plugin.folder()}, changes);
  runInstaller({"claude", "plugin", "install", "bg@bg"}, changes);
  plugin.markInstalled();
}

void removeFromClaude(Changes& changes) {
  unregisterFromClaude(changes);
  PluginCopy("claude").remove(changes);
}

}  // namespace

const SetupTarget kClaudeSetup{.name = "claude",
                               .title = "Claude Code",
                               .program = "claude",
                               .state = claudeState,
                               .install = installInClaude,
                               .remove = removeFromClaude,
                               .userSteps =
                                   "Restart Claude Code.\n"
                                   "Approve bg's tools when it asks. bg_run and bg_up are outside "
                                   "its shell rules and its sandbox."};

}  // namespace bg
