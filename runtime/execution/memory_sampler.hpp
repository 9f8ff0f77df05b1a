#pragma once

#include <map>
#include <vector>

#include "runtime/execution/memory_limit.hpp"
#include "runtime/process/process.hpp"

namespace bg {

/// Adds up the memory of this process's descendants, more often the nearer they are to the limit.
/// It counts what the kernel could not simply drop: anonymous and shared memory, and swap. A page
/// that several have counts once.
class MemorySampler final : public MemoryLimit {
 public:
  MemorySampler(std::string id, int64_t bytes);

  [[nodiscard]] Instant deadline() const override { return due_; }

 private:
  struct Share {
    Process process;  ///< As it was then.
    int64_t bytes = 0;
    Instant read;
  };

  bool measure() override;
  /// Exact if it is past the limit, and otherwise perhaps too high.
  int64_t bytesInUse();
  int64_t addShares(const std::vector<Process>& processes);

  std::string id_;
  Instant due_;
  std::map<int, Share> shares_;  ///< By pid.
};

}  // namespace bg
