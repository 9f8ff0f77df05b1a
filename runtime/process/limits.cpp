#include "runtime/process/limits.hpp"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>

namespace bg {
namespace {

struct OwnLimit {
  decltype(RLIMIT_CPU) resource;
  rlim_t ample;
  std::optional<rlimit> callers;  ///< Set if it was raised.
};

// The usual values are ample, so that an ordinary launch changes none.
std::array<OwnLimit, 3> ownLimits{
    {{RLIMIT_FSIZE, RLIM_INFINITY}, {RLIMIT_CPU, RLIM_INFINITY}, {RLIMIT_NOFILE, 1024}}};

}  // namespace

void liftOwnLimits() {
  for (auto& [resource, ample, callers] : ownLimits) {
    rlimit given{};
    if (getrlimit(resource, &given) != 0) continue;
    const rlimit lifted{std::min(ample, given.rlim_max), given.rlim_max};
    if (lifted.rlim_cur > given.rlim_cur && setrlimit(resource, &lifted) == 0) callers = given;
  }
}

void restoreCallersLimits() {
  for (const OwnLimit& limit : ownLimits) {
    if (limit.callers) setrlimit(limit.resource, &*limit.callers);
  }
}

std::optional<int64_t> hardFileSizeLimit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_max == RLIM_INFINITY) return std::nullopt;
  return static_cast<int64_t>(limit.rlim_max);
}

int64_t usableCpus() {
  cpu_set_t cpus;
  return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus)
                                                       : sysconf(_SC_NPROCESSORS_ONLN);
}

}  // namespace bg
