#include "runtime/execution/oom_killer.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "runtime/process/cgroup.hpp"
#include "store/base/file.hpp"
#include "store/base/format.hpp"
#include "store/base/strings.hpp"

namespace bg {

bool oomKillIsLogged(int pid, Instant since) {
  const Fd log = tryOpen("/dev/kmsg", O_RDONLY | O_NONBLOCK);
  // The first is written before the kill, but not for each of many. The second comes just after.
  const std::array marks{formatted(",pid={},uid=", pid), formatted(": Killed process {} (", pid)};
  std::array<char, 8192> buffer{};
  while (log) {
    const ssize_t count = read(log.get(), buffer.data(), buffer.size());
    if (count < 0 && errno == EPIPE) continue;  // Records were overwritten meanwhile.
    if (count <= 0) break;
    // One record: "priority,number,microseconds,flags;text".
    const std::string_view record(buffer.data(), static_cast<size_t>(count));
    if (std::ranges::none_of(marks,
                             [&](const auto& mark) { return record.find(mark) != record.npos; }))
      continue;
    const std::chrono::microseconds time(toInteger(split(record, ',').at(2)).value_or(0));
    // The log's clock is not quite ours.
    if (Instant(time) + 1s >= since) return true;
  }
  return false;
}

bool oomKillInOwnScope(std::string_view id) {
  static int64_t known = 0;
  const std::optional<std::string> scope = ownScope(id);
  if (!scope) return false;
  const std::string events = tryReadFile(*scope + "/memory.events").value_or("");
  const int64_t kills = numberAfterKey(events, "oom_kill").value_or(0);
  return std::exchange(known, kills) < kills;
}

}  // namespace bg
