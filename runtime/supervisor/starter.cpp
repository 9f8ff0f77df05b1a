#include "runtime/supervisor/starter.hpp"

#include <cstdlib>

#include "runtime/terminal/link.hpp"
#include "store/base/error.hpp"

namespace bg {
namespace {

// Without patience, one moment of shortage would pass the turn down a queue and fail all of it.
// The pauses add up to five seconds.
constexpr Millis kFirstForkPause = 20ms;
constexpr Millis kLastForkPause = 2560ms;

bool mayPass(const Error& error) {
  const auto* system = dynamic_cast<const SystemError*>(&error);
  return system != nullptr && (system->number() == EAGAIN || system->number() == ENOMEM);
}

}  // namespace

std::optional<Admission> Starter::awaitStanding(Handoff& launcher) {
  const int visitors = listener();
  if (!assignment_.mayWait)
    prepared_ = std::make_unique<Attempt>(assignment_, Lease{}, input_, visitors);
  while (true) {
    launcher.send(setupReport());
    const std::optional<LaunchOrder> order = launcher.receive<LaunchOrder>();
    if (!order) return std::nullopt;
    if (!order->forks) return order->admission;
    prepare(order->lease);
  }
}

SetupReport Starter::setupReport() const {
  if (!prepared_) return {};
  return {.placement = prepared_->placement(),
          .startsAtOnce = prepared_->execution().state().started};
}

void Starter::adopt(const Revision& revision) {
  if (revision.recipe.cwd != assignment_.recipe.cwd) setenv("PWD", revision.recipe.cwd.c_str(), 1);
  assignment_.recipe = revision.recipe;
  revision_ = revision.number;
  try {
    listener();
  } catch (const SystemError&) {
    // prepare() tries again, and reports it.
  }
}

int Starter::listener() {
  if (assignment_.recipe.interactive && !listener_) {
    listener_ = listenForVisitors(Home(assignment_.home), assignment_.id);
  }
  return listener_.get();
}

const Attempt* Starter::prepare(const Lease& lease) {
  try {
    prepared_ = std::make_unique<Attempt>(assignment_, lease, input_, listener());
    backOff_ = 0ms;
  } catch (const Error& error) {
    if (mayPass(error) && backOff_ < kLastForkPause) {
      backOff_ = std::max(backOff_ * 2, kFirstForkPause);
      retryAt_ = now() + backOff_;
    } else {
      failure_ = {Reason::StartFailed, error.what(), 126};
    }
  }
  return prepared_.get();
}

}  // namespace bg
