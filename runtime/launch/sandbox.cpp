#include "runtime/launch/sandbox.hpp"

#include <unistd.h>

#include "store/base/error.hpp"
#include "store/base/file.hpp"
#include "store/model/home.hpp"

namespace bg {
namespace {

/// A container has a pid namespace too, so what counts is whose process is the first in it.
bool inCodexSandbox() {
  if (environmentValue("CODEX_THREAD_ID").empty()) return false;
  // Where it may not mount a /proc of its own, it leaves the outer one.
  if (tryReadLink("/proc/self") != std::to_string(getpid())) return true;
  const std::string first = tryReadFile("/proc/1/cmdline").value_or("");
  return first.substr(0, first.find('\0')).ends_with("codex-linux-sandbox");
}

}  // namespace

void refuseFleetingSandbox() {
  if (!inCodexSandbox()) return;
  throw Error(
      "Cannot start a task in Codex's sandbox, which kills every process when this command ends. "
      "Use the bg_run tool, which `bg-setup codex` installs");
}

}  // namespace bg
