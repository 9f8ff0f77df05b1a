#pragma once

#include "runtime/ipc/handoff.hpp"
#include "runtime/process/child.hpp"

// The one place that says what a process of a task starts with. Where its output goes, and where
// it runs, are its starter's to add.

namespace bg {

/// A batch's command is `bg-supervisor --batch ID`, its runner.
inline constexpr std::string_view kRunnerOption = "--batch";

enum class ChildRole {
  Command,
  Item,  ///< Planned below the runner, whose environment is the command's already. It has no argv.
  ReadyScript,
  StopScript,
  Hook  ///< It has the environment of the launch, and no slot: the task has given that back.
};

/// `script` is the text of a role that is one.
ChildPlan planChild(ChildRole role, const Assignment& assignment, const Lease& lease = {},
                    const std::string& script = {});

/// Makes the plan of ChildRole::Item that of one item, and can be repeated for the next.
void aimAtItem(ChildPlan& plan, const Recipe& recipe, int64_t number, const std::string& value,
               const Lease& lease);

}  // namespace bg
