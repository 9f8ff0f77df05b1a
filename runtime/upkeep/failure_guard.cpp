#include "runtime/upkeep/failure_guard.hpp"

#include "store/base/clock.hpp"

namespace bg {
namespace {

constexpr Millis kFailureKeptFor = std::chrono::days(30);

}  // namespace

FailureGuard::FailureGuard(std::string cleaner, bool byCount)
    : cleaner_(std::move(cleaner)),
      byCount_(byCount),
      recentFrom_(unixMillis() - kFailureKeptFor.count()) {}

bool FailureGuard::spares(const Task& task) {
  if (task.status() == Status::Completed || task.collected) return false;
  const bool recent = task.endTime > recentFrom_;
  if (byCount_ && task.status() == Status::Failed && !task.notified) {
    const bool latest = unheardNames_.emplace(task.owner, task.name).second;
    return latest || recent;
  }
  // Its owner's bg-wait --all would succeed without it, whatever a hook or an inbox has said.
  return recent && task.owner != cleaner_;
}

}  // namespace bg
