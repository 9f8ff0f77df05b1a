#pragma once

#include "runtime/process/child.hpp"

namespace bg {

/// `plan`, which is SHELL -c SCRIPT [ARG...], with the script in no argument. So `pgrep -f` and
/// `pkill -f` in the script do not find its own shell, and it may be longer than an argument.
ChildPlan withHiddenScript(ChildPlan plan);

}  // namespace bg
