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
          outcome.reason == Reason::Timeout || outcome.reason == Reason::Memory);
}

}  // namespace

bool RestartPolicy::restartsAfter(const Outcome& outcome, bool first) const {
  if (outcome.status() == Status::Completed) return restart_ == Restart::Always;
  return restart_ != Restart::Never &&
         (isRetried(outcome) || (outcome.reason == Reason::StartFailed && !first));
}

std::optional<Millis> RestartPolicy::pauseAfter(Outcome& outcome, int attempt, bool first,
                                                bool healthy) {
  wasHealthy_ |= healthy;
  if (!restartsAfter(outcome, first)) {
    if (!isRetried(outcome) || attempt > retries_) return std::nullopt;
    const bool wouldSpin = retries_ == Recipe::kUnlimitedRetries && firstPause_ == 0ms;
    return wouldSpin ? backOff(healthy) : firstPause_;
  }
  quickFailures_ = healthy || outcome.status() == Status::Completed ? 0 : quickFailures_ + 1;
  if (!givesUp()) return backOff(healthy);
  outcome.error =
      formatted("{}; gave up after {}", outcome.error.value_or(""),
                quickFailures_ == 1 ? std::string("1 quick failure")
                                    : formatted("{} quick failures in a row", quickFailures_));
  return std::nullopt;
}

bool RestartPolicy::givesUp() const {
  if (retries_ > 0) return retries_ != Recipe::kUnlimitedRetries && quickFailures_ >= retries_;
  // One that has worked is not broken, but waits for something else to come back.
  return quickFailures_ >= kMostQuickFailures && !(restart_ == Restart::Always && wasHealthy_);
}

Millis RestartPolicy::backOff(bool healthy) {
  const Millis first = firstPause_ > 0ms ? firstPause_ : kFirstRestartPause;
  pause_ = healthy ? first : std::max(first, std::min(pause_ * 2, kLongestRestartPause));
  return pause_;
}

void RestartPolicy::startAfresh(bool healthy) {
  wasHealthy_ |= healthy;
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
