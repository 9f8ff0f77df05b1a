#include "runtime/process/user_manager.hpp"

#include <unistd.h>

#include "runtime/process/environment.hpp"
#include "store/model/home.hpp"

namespace bg {
namespace {

bool managerRuns() {
  const std::string folder = environmentValue("XDG_RUNTIME_DIR");
  return !folder.empty() && access((folder + "/systemd/private").c_str(), F_OK) == 0;
}

}  // namespace

std::vector<std::string> ownScopePrefix(const std::string& unit) {
  if (!managerRuns()) return {};
  const auto program = findOnPath("systemd-run", environmentValue("PATH") + ":/usr/bin");
  if (!program) return {};
  return {*program, "--user", "--scope", "--quiet", "--collect", "--unit=" + unit, "--"};
}

bool managerEndsAtLogout() {
  const std::string mark = "/var/lib/systemd/linger/" + environmentValue("LOGNAME");
  return managerRuns() && access(mark.c_str(), F_OK) != 0;
}

}  // namespace bg
