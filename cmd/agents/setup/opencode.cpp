#include <unistd.h>

#include "cmd/agents/setup/steps.hpp"
#include "store/base/error.hpp"
#include "store/base/file.hpp"

// opencode loads every file in a folder. Ours only names the plugin in bg's prefix, which so stays
// beside the executables and is upgraded with them.

namespace bg {
namespace {

constexpr std::string_view kLoaderHeading = "// Written by bg-setup.\n";

std::string opencodeLoaderPath() {
  return userFolder("XDG_CONFIG_HOME", ".config") + "/opencode/plugins/bg.ts";
}

std::string opencodePluginPath() {
  return shippedPath("plugins/opencode/index.ts");
}

std::string opencodeLoader() {
  return formatted("{}export * from {};\n", kLoaderHeading, jsonText(opencodePluginPath()));
}

SetupState opencodeState() {
  const std::string loader = tryReadFile(opencodeLoaderPath()).value_or("");
  if (!loader.starts_with(kLoaderHeading)) return SetupState::Absent;
  return loader == opencodeLoader() ? SetupState::Current : SetupState::Outdated;
}

void installInOpencode(Changes& changes) {
  const std::string path = opencodeLoaderPath();
  if (access(opencodePluginPath().c_str(), R_OK) != 0) {
    throw SystemError("read the plugin", opencodePluginPath());
  }
  if (opencodeState() == SetupState::Absent && access(path.c_str(), F_OK) == 0) {
    throw Error(formatted("Cannot write {}: a file of yours has that name", path));
  }
  replaceFile(path, opencodeLoader());
  changes.push_back("Wrote " + path);
}

void removeFromOpencode(Changes& changes) {
  removePath(opencodeLoaderPath(), changes);
}

}  // namespace

const SetupTarget kOpencodeSetup{.name = "opencode",
                                 .title = "opencode",
                                 .program = "opencode",
                                 .state = opencodeState,
                                 .install = installInOpencode,
                                 .remove = removeFromOpencode,
                                 .userSteps = "Restart opencode."};

}  // namespace bg
