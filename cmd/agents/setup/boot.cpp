#include <unistd.h>

#include "cmd/agents/setup/steps.hpp"
#include "runtime/process/boot_unit.hpp"
#include "store/base/error.hpp"
#include "store/base/file.hpp"

// The unit is enabled by the link that systemctl would make, so that no manager need be running.

namespace bg {
namespace {

std::string bootUnitPath(std::string_view file = kBootUnitFile) {
  return formatted("{}/{}", userFolder("XDG_CONFIG_HOME", ".config"), file);
}

std::string bootLinkPath() {
  return bootUnitPath(kBootUnitLink);
}

std::string bootUnit() {
  return bootUnitText(Home::locate(), executablesFolder() + "/bg-resume");
}

SetupState bootState() {
  const std::string unit = tryReadFile(bootUnitPath()).value_or("");
  if (!isBootUnit(unit)) return SetupState::Absent;
  return unit == bootUnit() && access(bootLinkPath().c_str(), F_OK) == 0 ? SetupState::Current
                                                                         : SetupState::Outdated;
}

void installAtBoot(Changes& changes) {
  const std::string path = bootUnitPath();
  if (bootState() == SetupState::Absent && access(path.c_str(), F_OK) == 0) {
    throw Error(formatted("Cannot write {}: a file of yours has that name", path));
  }
  replaceFile(path, bootUnit());
  changes.push_back("Wrote " + path);
  const std::string link = bootLinkPath();
  makeFolder(parentOf(link));
  unlink(link.c_str());
  if (symlink(path.c_str(), link.c_str()) != 0) throw SystemError("create", link);
  changes.push_back("Linked " + link);
}

void removeFromBoot(Changes& changes) {
  removePath(bootLinkPath(), changes);
  removePath(bootUnitPath(), changes);
}

}  // namespace

const SetupTarget kBootSetup{
    .name = "boot",
    .title = "Revival at boot",
    .program = "systemctl",
    .state = bootState,
    .install = installAtBoot,
    .remove = removeFromBoot,
    .userSteps =
        "Run loginctl enable-linger. Without it, tasks are revived only when you log in.\n"
        "Without systemd the unit does nothing: put @reboot bg-resume in your crontab.",
    .needsProgram = false};

}  // namespace bg
