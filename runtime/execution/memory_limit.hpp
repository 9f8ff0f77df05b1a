#pragma once

#include <poll.h>

#include <memory>
#include <optional>
#include <string>

#include "store/base/clock.hpp"
#include "store/model/task.hpp"

namespace bg {

/// The limit on the memory of one attempt's processes on this machine.
class MemoryLimit {
 public:
  /// The kernel's if the task's scope allows that, and otherwise one by sampling. Throws Error.
  static std::unique_ptr<MemoryLimit> make(const std::string& id, int64_t bytes);

  explicit MemoryLimit(int64_t bytes) : limit_(bytes) {}
  MemoryLimit(const MemoryLimit&) = delete;
  MemoryLimit& operator=(const MemoryLimit&) = delete;
  virtual ~MemoryLimit() = default;

  /// For ChildPlan::cgroup.
  [[nodiscard]] virtual int entrance() const { return -1; }

  /// When the source has an event, at the deadline, and when the command has ended, call look().
  [[nodiscard]] virtual pollfd source() const { return {-1, 0, 0}; }
  [[nodiscard]] virtual Instant deadline() const { return kNever; }

  /// The attempt's failure, if it has passed the limit.
  std::optional<Outcome> look();

  /// As of the last look.
  [[nodiscard]] int64_t peak() const { return peak_; }
  /// Whether the kernel is known to have killed one of the processes for want of memory.
  [[nodiscard]] virtual bool sawOomKill() const { return false; }

 protected:
  /// Raises the peak, and says whether the limit has been passed.
  virtual bool measure() = 0;

  int64_t limit_;
  int64_t peak_ = 0;
};

}  // namespace bg
