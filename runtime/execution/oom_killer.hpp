#pragma once

#include <string_view>

#include "store/base/clock.hpp"

// What can be learnt afterwards of the kernel's OOM killer, with nothing noted beforehand.

namespace bg {

/// Whether the kernel's log, if this user may read it, says that it has killed `pid` since then.
bool oomKillIsLogged(int pid, Instant since);

/// Whether it has killed any process in the task's own scope since this was last asked.
bool oomKillInOwnScope(std::string_view id);

}  // namespace bg
