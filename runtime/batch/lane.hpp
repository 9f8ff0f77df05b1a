#pragma once

#include <string>

#include "runtime/backend/backend.hpp"
#include "runtime/batch/lane_link.hpp"

namespace bg {

/// What all the processes of a batch know.
struct Batch {
  Home home;
  std::string id;
  Recipe recipe;
  Allocation allocation;
};

/// The runner's end of a lane: a child process that runs the items it is sent, one at a time.
///
/// A lane is a subreaper, so an item's processes are exactly its descendants, and a timeout ends
/// them and no neighbour's. It retires after an item that leaves a daemon behind, which it could
/// not tell from the next item's processes. It ends when its link is closed, and dies with the
/// runner.
class Lane {
 public:
  /// Lanes count from 1. The caller has every signal blocked. Throws SystemError.
  Lane(const Batch& batch, int64_t number);
  Lane(const Lane&) = delete;
  Lane& operator=(const Lane&) = delete;

  /// Waits for the lane to end, which an idle one does at once.
  ~Lane();

  [[nodiscard]] const LaneLink& link() const { return link_.value(); }

 private:
  std::optional<LaneLink> link_;
  int pid_ = -1;
};

}  // namespace bg
