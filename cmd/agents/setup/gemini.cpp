#include <unistd.h>

#include "cmd/agents/setup/plugin_copy.hpp"
#include "cmd/agents/setup/steps.hpp"

namespace bg {
namespace {

bool geminiHasExtension() {
  return access((userFolder("GEMINI_CLI_HOME", "") + "/.gemini/extensions/bg").c_str(), F_OK) == 0;
}

SetupState geminiState() {
  return PluginCopy("gemini").state(geminiHasExtension());
}

void unregisterFromGemini(Changes& changes) {
  if (geminiHasExtension()) runInstaller({"gemini", "extensions", "uninstall", "bg"}, changes);
}

void installInGemini(Changes& changes) {
  const PluginCopy plugin("gemini");
  plugin.write(changes);
  unregisterFromGemini(changes);
  // With --consent, the installer adds its working directory to the user's trusted folders for
  // good, unless it is trusted already. So it runs in our own folder, trusted for this run alone.
  ChildPlan plan;
  plan.cwd = plugin.folder();
  plan.environment.set("GEMINI_CLI_TRUST_WORKSPACE", "true");
  runInstaller({"gemini", "extensions", "install", plugin.folder(), "--consent"}, changes, plan);
  plugin.markInstalled();
}

void removeFromGemini(Changes& changes) {
  unregisterFromGemini(changes);
  PluginCopy("gemini").remove(changes);
}

}  // namespace

const SetupTarget kGeminiSetup{.name = "gemini",
                               .title = "Gemini CLI",
                               .program = "gemini",
                               .state = geminiState,
                               .install = installInGemini,
                               .remove = removeFromGemini,
                               .userSteps =
                                   "Restart Gemini CLI.\n"
                                   "Approve bg's tools when it asks. bg_run and bg_up are outside "
                                   "its shell rules and its sandbox."};

}  // namespace bg
