#include "runtime/supervisor/delay_timer.hpp"

#include <sys/timerfd.h>

namespace bg {

void DelayTimer::set(Instant due, std::optional<int64_t> wallTime) {
  const bool same = wallTime == wallTime_ && (wallTime || due == due_);
  due_ = due;
  wallTime_ = wallTime;
  if (same) return;
  timer_.close();
  if (due == kNever) return;
  timer_ = Fd(timerfd_create(wallTime ? CLOCK_REALTIME : CLOCK_BOOTTIME, TFD_CLOEXEC));
  // Zero would disarm it.
  const int64_t millis =
      std::max<int64_t>(wallTime.value_or(std::chrono::ceil<Millis>(due - now()).count()), 1);
  const itimerspec times{.it_value = {millis / 1000, millis % 1000 * 1'000'000}};
  timerfd_settime(timer_.get(), wallTime ? TFD_TIMER_ABSTIME : 0, &times, nullptr);
}

}  // namespace bg
