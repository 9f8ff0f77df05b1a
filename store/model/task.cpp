#include "store/model/task.hpp"

#include <sys/random.h>
#include <algorithm>
#include <array>

#include "store/base/clock.hpp"
#include "store/base/error.hpp"
#include "store/base/format.hpp"

namespace bg {
namespace {

constexpr std::array<std::string_view, 4> kStatuses{"running", "completed", "failed", "killed"};
constexpr std::array<std::string_view, 4> kPhases{"waiting", "active", "draining", "stopping"};
constexpr std::array<std::string_view, 10> kReasons{
    "exited",     "signaled", "start_failed", "timeout",  "output_cap",
    "dependency", "lost",     "user",         "shutdown", "memory"};

template <typename Enum, size_t kCount>
std::optional<Enum> named(const std::array<std::string_view, kCount>& names,
                          std::string_view name) {
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

}  // namespace

std::string_view nameOf(Status status) {
  return kStatuses.at(static_cast<size_t>(status));
}
std::string_view nameOf(Phase phase) {
  return kPhases.at(static_cast<size_t>(phase));
}
std::string_view nameOf(Reason reason) {
  return kReasons.at(static_cast<size_t>(reason));
}

std::optional<Status> statusNamed(std::string_view name) {
  return named<Status>(kStatuses, name);
}
std::optional<Phase> phaseNamed(std::string_view name) {
  return named<Phase>(kPhases, name);
}
std::optional<Reason> reasonNamed(std::string_view name) {
  return named<Reason>(kReasons, name);
}

Status Outcome::status() const {
  if (reason == Reason::User || reason == Reason::Shutdown) return Status::Killed;
  return reason == Reason::Exited && exitCode == 0 ? Status::Completed : Status::Failed;
}

std::optional<int64_t> Task::runTime() const {
  if (!startTime) return std::nullopt;
  return std::max<int64_t>(0, endTime.value_or(unixMillis()) - *startTime);
}

Outcome stoppedOnRequest(Reason reason) {
  return {reason, reason == Reason::User ? "Killed on request" : "Killed at its owner's shutdown"};
}

std::string unknownIdText(std::string_view id) {
  return formatted("Unknown background task ID: {}", id);
}

std::string notRunningText(const Task& task) {
  return formatted("Task {} is {}, not running", task.id, nameOf(task.status()));
}

std::string randomTaskId() {
  uint32_t bits = 0;
  if (getrandom(&bits, sizeof bits, 0) != sizeof bits) throw SystemError("draw", "a task ID");
  return formatted("b{:08x}", bits);
}

bool isTaskId(std::string_view text) {
  return text.size() == 9 && text[0] == 'b' &&
         text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace bg
