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

std::vector<std::vector<std::string>> ownScopePrefixes(const std::string& unit, bool delegated) {
  if (!managerRuns()) return {};
  const auto program = findOnPath("systemd-run", environmentValue("PATH") + ":/usr/bin");
  if (!program) return {};
  std::vector<std::string> plain{*program,    "--user",         "--scope", "--quiet",
                                 "--collect", "--unit=" + unit, "--"};
  if (delegated) plain.insert(plain.end() - 1, "--property=Delegate=yes");
  // By default systemd stops a whole scope when the kernel kills one of its processes for memory,
  // which a supervisor would take for a shutdown. One that is too old for the setting does not.
  std::vector<std::string> sparing = plain;
  sparing.insert(sparing.end() - 1, "--property=OOMPolicy=continue");
  return {sparing, plain};
}

void pointAtManager(Environment& environment) {
  environment.set("XDG_RUNTIME_DIR", managerFolder());
}

bool managerEndsAtLogout() {
  const std::string mark = "/var/lib/systemd/linger/" + environmentValue("LOGNAME");
  return managerRuns() && access(mark.c_str(), F_OK) != 0;
}

}  // namespace bg
