#include "cmd/agents/setup/plugin_copy.hpp"
#include "cmd/agents/setup/steps.hpp"
#include "store/base/file.hpp"
#include "store/base/strings.hpp"

namespace bg {
namespace {

/// Whether Codex's settings have a table, spelled as its installer writes it.
bool codexHasTable(std::string_view header) {
  const std::string settings =
      tryReadFile(userFolder("CODEX_HOME", ".codex") + "/config.toml").value_or("");
  return std::ranges::any_of(split(settings, '\n'), [&](std::string_view line) {
    return trimmed(line).starts_with(header);
  });
}

bool codexHasPlugin() {
  return codexHasTable("[plugins.\"bg@bg\"]");
}

SetupState codexState() {
  return PluginCopy("codex").state(codexHasPlugin());
}

void installInCodex(Changes& changes) {
  const PluginCopy plugin("codex");
  plugin.write(changes);
  runInstaller({"codex", "plugin", "marketplace", "add", plugin.folder()}, changes);
  runInstaller({"codex", "plugin", "add", "bg@bg"}, changes);
  plugin.markInstalled();
}

void removeFromCodex(Changes& changes) {
  if (codexHasPlugin()) runInstaller({"codex", "plugin", "remove", "bg@bg"}, changes);
  if (codexHasTable("[marketplaces.bg]")) {
    runInstaller({"codex", "plugin", "marketplace", "remove", "bg"}, changes);
  }
  PluginCopy("codex").remove(changes);
}

}  // namespace

const SetupTarget kCodexSetup{
    .name = "codex",
    .title = "Codex",
    .program = "codex",
    .state = codexState,
    .install = installInCodex,
    .remove = removeFromCodex,
    .userSteps =
        "Restart Codex, and trust bg's hooks when it asks, or in /hooks. Nothing is delivered "
        "without them.\n"
        "Approve bg's tools when it asks. bg_run and bg_up are outside its shell rules and its "
        "sandbox."};

}  // namespace bg
