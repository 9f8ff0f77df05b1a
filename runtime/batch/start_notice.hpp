#pragma once

#include "runtime/batch/lane_link.hpp"
#include "runtime/supervisor/attempt_driver.hpp"

namespace bg {

/// On a cluster an item is `waiting` until its step has started. This tells the runner when that
/// is, and takes the answer that the row says so. For an item that is recorded it does nothing.
class StartNotice {
 public:
  StartNotice(const LaneLink& link, const ItemOrder& order)
      : link_(link), state_(order.recorded ? State::Recorded : State::Unsent) {}

  /// Call before each wait, and poll what it returns. When that is readable, call takeAnswer().
  pollfd update(const Attempt* attempt);
  void takeAnswer();

  /// For the end of the item. Says whether that counts; if not, the item is still to be run.
  bool conclude(const Outcome& outcome, bool foundJobFull);

 private:
  enum class State { Unsent, Sent, Recorded };

  void send();

  const LaneLink& link_;
  State state_;
};

}  // namespace bg
