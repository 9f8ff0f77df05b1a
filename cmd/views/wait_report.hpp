#pragma once

#include "runtime/wait/wait.hpp"

namespace bg {

/// Reports the end of a wait: names each failure on standard error and, with `json`, prints the
/// tasks. Then counts that as delivery. Returns the first non-zero code in the order of `ids`,
/// of those that are not `mended`.
int reportWait(Wait& wait, const TaskIds& ids, bool json, const std::set<std::string>& mended = {});

}  // namespace bg
