#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/process/process.hpp"
#include "store/base/clock.hpp"

namespace bg {

/// How long a process may outlive SIGKILL before it is given up on and named in `error`.
inline constexpr Millis kKillPatience = 5s;

/// Sends SIGKILL to each and waits until they have exited, or until `deadline`.
void killAndWait(const std::vector<Process>& processes, Instant deadline);

using ProcessFinder = std::function<std::vector<Process>()>;

/// Sends SIGKILL to what `find` returns, until it returns nothing new, since a process can fork
/// between being found and being killed. Does not wait. Returns what it found last.
std::vector<Process> killAll(const ProcessFinder& find);

/// As killAll, and then waits for up to kKillPatience until `find` returns nothing.
void killUntilGone(const ProcessFinder& find);

inline constexpr std::string_view kSurvivorsEnding = "would not die";

/// "process 12 (sudo) would not die", for `error`.
std::string describeSurvivors(const std::vector<Process>& processes);

}  // namespace bg
