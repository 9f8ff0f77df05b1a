#include "runtime/process/identity.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "store/base/error.hpp"
#include "store/base/strings.hpp"

namespace bg {
namespace {

PidScope readPidScope() {
  const std::optional<std::string> bootId = tryReadFile("/proc/sys/kernel/random/boot_id");
  struct stat pidNamespace {};
  if (!bootId || stat("/proc/self/ns/pid", &pidNamespace) != 0) {
    throw SystemError("identify processes through", "/proc");
  }
  return {std::string(trimmed(*bootId)), static_cast<int64_t>(pidNamespace.st_ino)};
}

}  // namespace

std::optional<int64_t> sessionMarkOf(int pid) {
  // As in "/autogroup-25 nice 0".
  const std::string line = tryReadFile(formatted("/proc/{}/autogroup", pid)).value_or("");
  const size_t start = line.find('-') + 1;
  return toInteger(std::string_view(line).substr(start, line.find(' ') - start));
}

const PidScope& ownPidScope() {
  static const PidScope scope = readPidScope();
  return scope;
}

SupervisorIdentity ownIdentity() {
  const int pid = getpid();
  const std::optional<Process> process = findProcess(pid);
  if (!process) throw SystemError("identify processes through", "/proc");
  const PidScope& here = ownPidScope();
  return {here.bootId, here.pidNamespace, pid, process->startTicks, sessionMarkOf(pid)};
}

std::optional<Process> findSupervisor(const SupervisorIdentity& identity) {
  const PidScope& here = ownPidScope();
  if (identity.bootId != here.bootId || identity.pidNamespace != here.pidNamespace) {
    return std::nullopt;
  }
  std::optional<Process> process = findProcess(identity.pid);
  if (!process || process->startTicks != identity.startTicks) return std::nullopt;
  return process;
}

}  // namespace bg
