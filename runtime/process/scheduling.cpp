#include "runtime/process/scheduling.hpp"

#include <linux/sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>

namespace bg {
namespace {

/// The `sched_attr` of sched_setattr(2), which glibc declares only from 2.41 on.
struct SchedulingAttributes {
  uint32_t size = sizeof(SchedulingAttributes);
  uint32_t policy = 0;
  uint64_t flags = 0;
  int32_t nice = 0;
  uint32_t priority = 0;
  uint64_t runtime = 0;
  uint64_t deadline = 0;
  uint64_t period = 0;
};

}  // namespace

void preferShortTimeSlices() {
  constexpr uint64_t kShortestSliceNanos = 100'000;
  SchedulingAttributes ours;
  if (syscall(SYS_sched_getattr, 0, &ours, sizeof ours, 0) != 0) return;
  // The reset would also take a raised priority from the children.
  if (ours.policy != SCHED_NORMAL || ours.nice < 0) return;
  ours.flags = SCHED_FLAG_RESET_ON_FORK;
  ours.runtime = kShortestSliceNanos;
  syscall(SYS_sched_setattr, 0, &ours, 0);
}

}  // namespace bg
