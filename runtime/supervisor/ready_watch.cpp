#include "runtime/supervisor/ready_watch.hpp"

#include "runtime/output/reader.hpp"
#include "runtime/output/warning_log.hpp"
#include "store/base/error.hpp"

namespace bg {
namespace {

constexpr Millis kFirstProbePause = 25ms;
constexpr Millis kLongestProbePause = 2s;
constexpr Millis kProbeTimeout = 30s;

// Looking at a port delays readiness by this small a part of the time that it took.
constexpr int kLooksPerWait = 200;
constexpr Millis kFirstLookPause = 10ms;
constexpr Millis kLongestLookPause = 1s;

}  // namespace

ReadyWatch::ReadyWatch(const Assignment& assignment, const Attempt& attempt, int64_t offset)
    : assignment_(assignment),
      attempt_(attempt),
      offset_(offset),
      due_(assignment.recipe.readyScript || attempt.portWatch() != nullptr ? now() : kNever) {
  try {
    if (const auto& line = assignment.recipe.readyLine)
      matcher_ = std::make_unique<LineMatcher>(*line);
  } catch (const UsageError& error) {
    // An earlier release accepted it. The task runs, and is not ready.
    logWarning(home_, assignment_.id, error.what());
  }
}

void ReadyWatch::takeOutput(bool ended) {
  if (!matcher_) return;
  bool matched = false;
  try {
    const OutputFile output = OutputFile::require(home_, assignment_.id);
    output.stream(std::max(offset_, output.begin()), output.end(), [&](std::string_view bytes) {
      matched = matcher_->feed(bytes).has_value();
      return !matched;
    });
    offset_ = output.end();
  } catch (const Error& error) {
    // No reason to end a task that is at work.
    if (std::exchange(lastFailure_, error.what()) != error.what()) {
      logWarning(home_, assignment_.id, error.what());
    }
  }
  if (!matched && !(ended ? matcher_->finish() : matcher_->unfinished())) return;
  matcher_.reset();
  if (!assignment_.recipe.readyScript) readyTime_ = unixMillis();
}

void ReadyWatch::reaped(int pid, int waitStatus) {
  const std::optional<Outcome> outcome = script_ ? script_->reaped(pid, waitStatus) : std::nullopt;
  if (!outcome) return;
  if (outcome->error) return tryLater(*outcome->error);
  stopTrying();
  lastFailure_.reset();
  readyTime_ = unixMillis();
}

void ReadyWatch::advance() {
  if (now() < deadline()) return;
  if (PortWatch* port = attempt_.portWatch()) return lookAtPort(*port);
  if (script_) return tryLater("It did not end");
  try {
    script_.emplace(ChildRole::ReadyScript, assignment_, attempt_,
                    assignment_.recipe.readyScript.value_or(""));
    due_ = now() + kProbeTimeout;
  } catch (const Error& error) {
    tryLater(error.what());
  }
}

void ReadyWatch::lookAtPort(PortWatch& port) {
  try {
    if (port.attemptListens()) {
      readyTime_ = unixMillis();
      lastFailure_.reset();
      return stopTrying();
    }
    lastFailure_ = formatted("it did not listen on port {}, its $PORT", port.port());
  } catch (const Error& error) {
    lastFailure_ = error.what();
  }
  const auto waited = std::chrono::duration_cast<Millis>(now() - began_);
  due_ = now() + std::clamp(waited / kLooksPerWait, kFirstLookPause, kLongestLookPause);
}

void ReadyWatch::explain(Outcome& outcome) const {
  const bool timedOut = outcome.reason == Reason::Timeout;
  if (!outcome.error || !(timedOut || outcome.reason == Reason::Exited)) return;
  std::optional<std::string> cause = timedOut ? lastFailure_ : std::nullopt;
  try {
    if (PortWatch* port = attempt_.portWatch();
        port != nullptr && !readyTime_ && port->anotherListens())
      cause = formatted("another process holds port {}", port->port());
  } catch (const Error& error) {
    logWarning(home_, assignment_.id, error.what());
  }
  if (cause) *outcome.error += "; " + *cause;
}

void ReadyWatch::stopTrying() {
  script_.reset();
  due_ = kNever;
}

void ReadyWatch::tryLater(std::string failure) {
  script_.reset();
  lastFailure_ = "--ready-cmd: " + std::move(failure);
  pause_ = std::clamp(pause_ * 3 / 2, kFirstProbePause, kLongestProbePause);
  due_ = now() + pause_;
}

}  // namespace bg
