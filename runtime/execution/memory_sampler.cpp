#include "runtime/execution/memory_sampler.hpp"

#include <linux/kcmp.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>

#include "runtime/process/cgroup.hpp"
#include "runtime/process/tree.hpp"
#include "store/base/format.hpp"

namespace bg {
namespace {

/// About as fast as a process can fill new pages.
constexpr int64_t kFastestBytesPerMilli = int64_t{1} << 20;
constexpr Millis kShortestSamplePause = 50ms;
constexpr Millis kLongestSamplePause = 1500ms;
/// A sample is followed by a pause of this many times its cost, so far as the longest allows.
constexpr int kUsualPauseByCost = 200;
constexpr int kLeastPauseByCost = 20;
/// The share of a process that does nothing still grows when another lets go of their pages.
constexpr Millis kLifeOfShare = 20s;

int64_t residentBytes(const Process& process) {
  return process.residentPages * getpagesize();
}

int64_t swapInUse() {
  struct sysinfo machine {};
  if (sysinfo(&machine) != 0) return 0;
  return static_cast<int64_t>((machine.totalswap - machine.freeswap) * machine.mem_unit);
}

/// Dear, since the kernel walks all of its pages.
int64_t proportionalBytes(const Process& process) {
  // Between vfork and exec, it shows its parent's memory as its own.
  if (syscall(SYS_kcmp, process.pid, process.parent, KCMP_VM, 0, 0) == 0) return 0;
  const auto text = tryReadFile(formatted("/proc/{}/smaps_rollup", process.pid));
  if (!text) return residentBytes(findProcess(process.pid).value_or(Process{}));
  const auto kib = [&](std::string_view key) { return numberAfterKey(*text, key).value_or(0); };
  return (kib("Pss:") - kib("Pss_File:") + kib("SwapPss:")) * 1024;
}

}  // namespace

MemorySampler::MemorySampler(std::string id, int64_t bytes)
    : MemoryLimit(bytes), id_(std::move(id)), due_(now() + kShortestSamplePause) {}

bool MemorySampler::measure() {
  const std::clock_t before = std::clock();
  const int64_t bytes = bytesInUse();
  const std::chrono::duration<double> cost(static_cast<double>(std::clock() - before) /
                                           CLOCKS_PER_SEC);
  const auto times = [&](int factor) { return std::chrono::ceil<Millis>(cost * factor); };
  const Millis untilLimit((limit_ - bytes) / kFastestBytesPerMilli);
  due_ = now() + std::max(std::clamp(std::max(untilLimit, times(kUsualPauseByCost)),
                                     kShortestSamplePause, kLongestSamplePause),
                          times(kLeastPauseByCost));
  peak_ = std::max(peak_, bytes);
  return bytes > limit_;
}

int64_t MemorySampler::bytesInUse() {
  const std::vector<Process> processes = ownDescendants(id_);
  int64_t resident = 0;
  for (const Process& process : processes) resident += residentBytes(process);
  if (resident + swapInUse() <= limit_) return resident;
  if (const int64_t bytes = addShares(processes); bytes <= limit_) return bytes;
  // A fork or an exit between two readings can count a page twice, so all are taken anew.
  shares_.clear();
  return addShares(ownDescendants(id_));
}

int64_t MemorySampler::addShares(const std::vector<Process>& processes) {
  std::map<int, Share> known = std::exchange(shares_, {});
  int64_t bytes = 0;
  for (const Process& process : processes) {
    Share& share = shares_[process.pid] = known[process.pid];
    // Writing to a page that a fork has left shared takes memory and time, but adds no page.
    if (share.process.startTicks != process.startTicks ||
        share.process.residentPages != process.residentPages ||
        share.process.cpuTicks != process.cpuTicks || now() - share.read > kLifeOfShare) {
      share = {process, proportionalBytes(process), now()};
    }
    bytes += share.bytes;
  }
  return bytes;
}

}  // namespace bg
