#pragma once

#include <cstdint>

#include "runtime/backend/backend.hpp"

namespace bg {

/// A runner's allocation. On a cluster, one that takes no more steps is exchanged for another.
class BatchRoom {
 public:
  BatchRoom(const Backend& backend, Allocation first)
      : backend_(backend), allocation_(std::move(first)) {}

  /// How many items may be under way now.
  [[nodiscard]] int64_t size() const { return full_ ? 0 : allocation_.size; }
  [[nodiscard]] int64_t jobId() const { return allocation_.jobId; }

  void noteFull() { full_ = true; }

  /// Gives the job up, and so is only for a time when no item is under way.
  void replaceIfFull();

  /// While the next is awaited, call takeNext() when the descriptor is readable.
  [[nodiscard]] bool awaitsNext() const { return awaitsNext_; }
  [[nodiscard]] int descriptor() const;
  void takeNext();

 private:
  const Backend& backend_;
  Allocation allocation_;
  bool full_ = false;
  bool awaitsNext_ = false;
};

}  // namespace bg
