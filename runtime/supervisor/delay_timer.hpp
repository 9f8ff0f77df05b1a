#pragma once

#include "store/base/clock.hpp"
#include "store/base/file.hpp"

namespace bg {

/// Measures a delay on a clock that goes on while the machine sleeps, as poll()'s does not.
class DelayTimer {
 public:
  /// Does nothing if it is set so already; kNever stops it. Without a descriptor to spare it
  /// never fires, and the delay still ends by the caller's own deadline. With `wallTime`,
  /// it fires when the wall clock shows that, however the clock is set meanwhile.
  void set(Instant due, std::optional<int64_t> wallTime = {});

  /// Readable once the delay is over; -1 while there is none.
  [[nodiscard]] int descriptor() const { return timer_.get(); }

 private:
  Instant due_ = kNever;
  std::optional<int64_t> wallTime_;
  Fd timer_;
};

}  // namespace bg
