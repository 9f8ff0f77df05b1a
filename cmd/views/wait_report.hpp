#pragma once

#include "runtime/wait/wait.hpp"

namespace bg {

/// Reports the end of a wait: names each failure on standard error and, with `json`, prints the
/// tasks. Then counts that as delivery. Returns the first non-zero code in the order of `ids`.
int reportWait(Wait& wait, const TaskIds& ids, bool json);

}  // namespace bg
