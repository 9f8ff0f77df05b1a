#include "runtime/supervisor/restart_policy.hpp"

#include "store/base/format.hpp"

namespace bg {
namespace {

constexpr Millis kFirstRestartPause = 250ms;
constexpr Millis kLongestRestartPause = 30s;
constexpr Millis kFirstShortagePause = 20ms;
constexpr Millis kLastShortagePause = 2560ms;

bool isRetried(const Outcome& outcome) {
  return outcome.status() == Status::Failed &&
         (outcome.reason == Reason::Exited || outcome.reason == Reason::Signaled ||
          outcome.reason == Reason::Timeout);
}

}  // namespace

bool RestartPolicy::restartsAfter(const Outcome& outcome) const {
  if (outcome.status() == Status::Completed) return restart_ == Restart::Always;
  return restart_ != Restart::Never && isRetried(outcome);
}

std::optional<Millis> RestartPolicy::pauseAfter(Outcome& outcome, int attempt, bool healthy) {
  if (!restartsAfter(outcome)) {
    return isRetried(outcome) && attempt <= retries_ ? std::optional(firstPause_) : std::nullopt;
  }
  quickFailures_ = healthy || !isRetried(outcome) ? 0 : quickFailures_ + 1;
  if (quickFailures_ >= kMostQuickFailures) {
    outcome.error = formatted("{}; gave up after {} quick failures in a row",
                              outcome.error.value_or(""), quickFailures_);
    return std::nullopt;
  }
  const Millis first = firstPause_ > 0ms ? firstPause_ : kFirstRestartPause;
  pause_ = healthy ? first : std::max(first, std::min(pause_ * 2, kLongestRestartPause));
  return pause_;
}

void RestartPolicy::startAfresh() {
  pause_ = 0ms;
  quickFailures_ = 0;
}

std::optional<Millis> ShortageBackOff::pauseAfter(const Error& error) {
  const auto* system = dynamic_cast<const SystemError*>(&error);
  const bool mayPass =
      system != nullptr && (system->number() == EAGAIN || system->number() == ENOMEM);
  if (!mayPass || pause_ >= kLastShortagePause) return std::nullopt;
  return pause_ = std::max(pause_ * 2, kFirstShortagePause);
}

}  // namespace bg
