#include "runtime/execution/memory_limit.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "runtime/execution/memory_sampler.hpp"
#include "runtime/process/cgroup.hpp"
#include "store/base/error.hpp"
#include "store/base/file.hpp"
#include "store/base/quantities.hpp"
#include "store/base/strings.hpp"

namespace bg {
namespace {

/// A cgroup for one attempt. It outlives this object only if a daemon is left in it.
class LimitedGroup final : public MemoryLimit {
 public:
  LimitedGroup(const std::string& scope, int64_t bytes) : MemoryLimit(bytes) {
    static int made = 0;
    folder_ = formatted("{}/{}{}-{}", scope, kLimitedGroupPrefix, getpid(), ++made);
    if (mkdir(folder_.c_str(), 0755) != 0) throw SystemError("create the cgroup", folder_);
    if (!trySetCgroupValue(folder_ + "/memory.max", std::to_string(bytes)) ||
        (!trySetCgroupValue(folder_ + "/memory.swap.max", "0") && errno != ENOENT)) {
      throw SystemError("limit the memory of", folder_);
    }
    processes_ = openFile(folder_ + "/cgroup.procs", O_WRONLY);
    events_ = openFile(folder_ + "/memory.events", O_RDONLY);
  }
  ~LimitedGroup() override { rmdir(folder_.c_str()); }

  [[nodiscard]] int entrance() const override { return processes_.get(); }
  [[nodiscard]] pollfd source() const override { return {events_.get(), POLLPRI, 0}; }
  [[nodiscard]] bool sawOomKill() const override { return sawOomKill_; }

 private:
  bool measure() override {
    // Through the descriptor that is polled, since reading it takes its event.
    lseek(events_.get(), 0, SEEK_SET);
    const std::string events = readAll(events_.get(), folder_);
    sawOomKill_ = numberAfterKey(events, "oom_kill") > 0;
    // Without `oom`, it was the machine or an enclosing group that ran out.
    const bool passed = sawOomKill_ && numberAfterKey(events, "oom") > 0;
    // Linux has the peak from 5.19 on.
    const std::string peak = tryReadFile(folder_ + "/memory.peak").value_or("");
    peak_ = std::max(toInteger(trimmed(peak)).value_or(0), passed ? limit_ : 0);
    return passed;
  }

  std::string folder_;
  Fd processes_;
  Fd events_;
  bool sawOomKill_ = false;
};

}  // namespace

std::unique_ptr<MemoryLimit> MemoryLimit::make(const std::string& id, int64_t bytes) {
  if (const std::optional<std::string> scope = scopeForLimits(id))
    return std::make_unique<LimitedGroup>(*scope, bytes);
  return std::make_unique<MemorySampler>(id, bytes);
}

std::optional<Outcome> MemoryLimit::look() {
  if (!measure()) return std::nullopt;
  return Outcome{Reason::Memory,
                 formatted("Out of memory: it reached {}, and the limit set by --memory is {}",
                           sizeText(peak_), sizeText(limit_))};
}

}  // namespace bg
