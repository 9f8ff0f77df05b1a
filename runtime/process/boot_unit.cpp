#include "runtime/process/boot_unit.hpp"

#include "store/base/file.hpp"
#include "store/base/format.hpp"
#include "store/base/strings.hpp"

namespace bg {
namespace {

constexpr std::string_view kUnitHeading = "# Written by bg-setup.\n";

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

std::string storeSetting(const Home& home) {
  return "Environment=" + unitWord("BG_HOME=" + home.root());
}

}  // namespace

std::string bootUnitText(const Home& home, std::string_view resumeProgram) {
  // It remains, or systemd would kill a supervisor that could not leave for a scope of its own.
  return formatted(
      "{}[Unit]\nDescription=Revive the durable tasks of bg\n\n"
      "[Service]\nType=oneshot\nRemainAfterExit=yes\n{}\nExecStart=-{}\n\n"
      "[Install]\nWantedBy=default.target\n",
      kUnitHeading, storeSetting(home), unitWord(resumeProgram));
}

bool isBootUnit(std::string_view text) {
  return text.starts_with(kUnitHeading);
}

bool bootUnitRevives(const Home& home) {
  std::string settings = environmentValue("XDG_CONFIG_HOME");
  if (settings.empty()) settings = environmentValue("HOME") + "/.config";
  const std::string unit = tryReadFile(formatted("{}/{}", settings, kBootUnitLink)).value_or("");
  return unit.find(storeSetting(home)) != std::string::npos;
}

}  // namespace bg
