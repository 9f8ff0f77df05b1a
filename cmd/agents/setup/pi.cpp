#include <filesystem>

#include "cmd/agents/setup/steps.hpp"

// Pi loads the extension where it is, beside the executables, so it is upgraded with them.

namespace bg {
namespace {

/// The folders of bg's extension that Pi loads, from any prefix.
std::vector<std::string> extensionsInPi() {
  const std::filesystem::path folder = userFolder("PI_CODING_AGENT_DIR", ".pi/agent");
  std::vector<std::string> found;
  for (const Json& package : readSettings(folder / "settings.json").value("packages", Json())) {
    const Json source = package.is_object() ? package.value("source", Json()) : package;
    if (!source.is_string()) continue;
    const std::string path = (folder / source.get<std::string>()).lexically_normal();
    if (path.ends_with("/bg/pi")) found.push_back(path);
  }
  return found;
}

SetupState piState() {
  const std::vector<std::string> found = extensionsInPi();
  if (found.empty()) return SetupState::Absent;
  return found == std::vector{shippedPath("pi")} ? SetupState::Current : SetupState::Outdated;
}

void installInPi(Changes& changes) {
  const std::string ours = shippedPath("pi");
  runInstaller({"pi", "install", ours}, changes);
  for (const std::string& path : extensionsInPi()) {
    if (path != ours) runInstaller({"pi", "remove", path}, changes);
  }
}

void removeFromPi(Changes& changes) {
  for (const std::string& path : extensionsInPi()) runInstaller({"pi", "remove", path}, changes);
}

}  // namespace

const SetupTarget kPiSetup{.name = "pi",
                           .title = "Pi",
                           .program = "pi",
                           .state = piState,
                           .install = installInPi,
                           .remove = removeFromPi,
                           .userSteps = "Restart Pi, or type /reload."};

}  // namespace bg
