#include "runtime/process/user_manager.hpp"

#include <unistd.h>

#include "store/model/home.hpp"

namespace bg {
namespace {

// Where logind puts it. XDG_RUNTIME_DIR says so only in a login, not under cron or in a system
// service.
std::string managerFolder() {
  return "/run/user/" + std::to_string(geteuid());
}

bool managerRuns() {
  return access((managerFolder() + "/systemd/private").c_str(), F_OK) == 0;
}

}  // namespace

std::vector<std::string> ownScopePrefix(const std::string& unit) {
  if (!managerRuns()) return {};
  const auto program = findOnPath("systemd-run", environmentValue("PATH") + ":/usr/bin");
  if (!program) return {};
  return {*program, "--user", "--scope", "--quiet", "--collect", "--unit=" + unit, "--"};
}

void pointAtManager(Environment& environment) {
  environment.set("XDG_RUNTIME_DIR", managerFolder());
}

bool managerEndsAtLogout() {
  const std::string mark = "/var/lib/systemd/linger/" + environmentValue("LOGNAME");
  return managerRuns() && access(mark.c_str(), F_OK) != 0;
}

}  // namespace bg
