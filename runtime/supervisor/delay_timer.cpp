#include "runtime/supervisor/delay_timer.hpp"

#include <sys/timerfd.h>

namespace bg {

void DelayTimer::set(Instant due) {
  if (std::exchange(due_, due) == due) return;
  timer_.close();
  if (due == kNever) return;
  timer_ = Fd(timerfd_create(CLOCK_BOOTTIME, TFD_CLOEXEC));
  // Zero would disarm it.
  const int64_t left = std::max<int64_t>(std::chrono::ceil<Millis>(due - now()).count(), 1);
  const itimerspec times{.it_value = {left / 1000, left % 1000 * 1'000'000}};
  timerfd_settime(timer_.get(), 0, &times, nullptr);
}

}  // namespace bg
