#include "runtime/process/reaping.hpp"

#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "runtime/process/tree.hpp"

namespace bg {
namespace {

rusage reapedSoFar{};

int64_t millisOf(const timeval& time) {
  return time.tv_sec * 1000 + time.tv_usec / 1000;
}

/// A batch's runner has the same name, but leads no session.
bool wasSupervisor(int zombie) {
  return getsid(zombie) == zombie &&
         findProcess(zombie).value_or(Process{}).name == kSupervisorName;
}

}  // namespace

int reapChild(int& waitStatus) {
  siginfo_t exited{};
  if (waitid(P_ALL, 0, &exited, WEXITED | WNOHANG | WNOWAIT) != 0 || exited.si_pid == 0) return 0;
  const bool counts = !wasSupervisor(exited.si_pid);
  rusage used{};
  if (wait4(exited.si_pid, &waitStatus, WNOHANG, &used) <= 0) return 0;
  if (counts) {
    timeradd(&reapedSoFar.ru_utime, &used.ru_utime, &reapedSoFar.ru_utime);
    timeradd(&reapedSoFar.ru_stime, &used.ru_stime, &reapedSoFar.ru_stime);
    reapedSoFar.ru_maxrss = std::max(reapedSoFar.ru_maxrss, used.ru_maxrss);
  }
  return exited.si_pid;
}

void forgetUsageOfReaped() {
  reapedSoFar = {};
}

ResourceUsage usageOfReaped() {
  return {millisOf(reapedSoFar.ru_utime), millisOf(reapedSoFar.ru_stime), reapedSoFar.ru_maxrss};
}

}  // namespace bg
