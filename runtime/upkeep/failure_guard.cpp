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
  // A schedule's good runs would otherwise push out the one that is worth a look.
  const bool latestOfSchedule =
      byCount_ && task.every && task.status() == Status::Failed &&
      failedSchedules_.emplace(task.origin.project.value_or(""), task.name).second;
  if (latestOfSchedule && task.notified) return true;
  if (task.status() == Status::Completed || task.collected) return latestOfSchedule;
  const bool recent = task.endTime > recentFrom_;
  if (byCount_ && task.status() == Status::Failed && !task.notified) {
    const bool latest = unheardNames_.emplace(task.owner, task.name).second;
    return latest || recent;
  }
  // Its owner's bg-wait --all would succeed without it, whatever a hook or an inbox has said.
  return recent && task.owner != cleaner_;
}

}  // namespace bg
