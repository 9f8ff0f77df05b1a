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
  Item,  ///< Planned below the runner, which has the variables that are fixed. It has no argv.
  ReadyScript,
  StopScript,
  Hook  ///< It has the environment of the launch, and no slot: the task has given that back.
};

/// `script` is the text of a role that is one. A ready or stop script is given the `environment` of
/// its attempt's command, and so sees the same values whatever has become of the env files.
/// The plan of a command or an item reads those, and is good for one attempt if variesByAttempt().
/// Throws Error.
ChildPlan planChild(ChildRole role, const Assignment& assignment, const Lease& lease = {},
                    const std::string& script = {}, Environment environment = {});

/// Makes the plan of ChildRole::Item that of one item, and can be repeated for the next.
void aimAtItem(ChildPlan& plan, const Recipe& recipe, int64_t number, const std::string& value,
               const Lease& lease);

}  // namespace bg
