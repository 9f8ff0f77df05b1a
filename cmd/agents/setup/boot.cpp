#include <unistd.h>

#include "cmd/agents/setup/steps.hpp"
#include "store/base/error.hpp"
#include "store/base/file.hpp"

// The unit is enabled by the link that systemctl would make, so that no manager need be running.

namespace bg {
namespace {

constexpr std::string_view kUnitHeading = "# Written by bg-setup.\n";

std::string bootUnitPath(std::string_view folder = "") {
  return formatted("{}/systemd/user/{}bg-resume.service", userFolder("XDG_CONFIG_HOME", ".config"),
                   folder);
}

std::string bootLinkPath() {
  return bootUnitPath("default.target.wants/");
}

/// One word of a unit file.
std::string unitWord(std::string_view text) {
  std::string word = "\"";
  for (const char letter : text) {
    if (letter == '%') {
      word += "%%";
    } else if (letter == '"' || letter == '\\' || static_cast<unsigned char>(letter) < ' ') {
      word += formatted("\\x{:02x}", letter);
    } else {
      word += letter;
    }
  }
  return word + '"';
}

std::string bootUnit() {
  // It remains, or systemd would kill a supervisor that could not leave for a scope of its own.
  return formatted(
      "{}[Unit]\nDescription=Revive the durable tasks of bg\n\n"
      "[Service]\nType=oneshot\nRemainAfterExit=yes\nEnvironment={}\nExecStart=-{}\n\n"
      "[Install]\nWantedBy=default.target\n",
      kUnitHeading, unitWord("BG_HOME=" + Home::locate().root()),
      unitWord(executablesFolder() + "/bg-resume"));
}

SetupState bootState() {
  const std::string unit = tryReadFile(bootUnitPath()).value_or("");
  if (!unit.starts_with(kUnitHeading)) return SetupState::Absent;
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
