#include "cmd/top/usage_meter.hpp"

#include <unistd.h>

#include "runtime/process/identity.hpp"
#include "runtime/process/process.hpp"
#include "runtime/process/tree.hpp"
#include "store/base/format.hpp"
#include "store/base/quantities.hpp"

namespace bg {
namespace {

// Over a shorter time, the kernel's ticks are too coarse for a percentage.
constexpr Millis kShortestInterval = 500ms;

std::string memoryText(int64_t kib) {
  if (kib < 1024) return formatted("{}K", kib);
  if (kib < int64_t{10'000} * 1024) return formatted("{}M", kib / 1024);
  return formatted("{}G", kib / 1024 / 1024);
}

}  // namespace

UsageText UsageMeter::read(const Task& task) {
  if (!task.running()) {
    readings_.erase(task.id);
    if (!task.usage) return {};
    return {durationText(Millis(task.usage->userCpuMs + task.usage->systemCpuMs)),
            memoryText(task.usage->maxRssKib)};
  }
  if (task.phase == Phase::Waiting || task.onSlurm) return {};
  const auto last = readings_.find(task.id);
  const bool known = last != readings_.end();
  if (known && now() - last->second.time < kShortestInterval) return last->second.text;
  const std::optional<Process> supervisor = findSupervisor(task.supervisor);
  if (!supervisor) return {};

  // The supervisor's own ticks include those of the processes that it has reaped.
  Reading reading{now(), supervisor->cpuTicks};
  int64_t pages = 0;
  for (const Process& process : descendantsOf(*supervisor)) {
    reading.cpuTicks += process.cpuTicks;
    pages += process.residentPages;
  }
  reading.text.memory = memoryText(pages * sysconf(_SC_PAGESIZE) / 1024);
  if (known) {
    const int64_t ticks = std::max<int64_t>(0, reading.cpuTicks - last->second.cpuTicks);
    const auto elapsed = std::chrono::duration_cast<Millis>(reading.time - last->second.time);
    reading.text.cpu = formatted("{}%", ticks * 100'000 / sysconf(_SC_CLK_TCK) / elapsed.count());
  }
  return (readings_[task.id] = reading).text;
}

}  // namespace bg
