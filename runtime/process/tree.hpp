#pragma once

#include <csignal>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/process/process.hpp"

namespace bg {

inline constexpr std::string_view kSupervisorName = "bg-supervisor";

/// A part of an interactive task's supervisor, and like that no process of any task.
inline constexpr std::string_view kTerminalName = "bg-terminal";

/// The process that runs a batch's items, one at a time.
inline constexpr std::string_view kLaneName = "bg-lane";

/// Tells a lane that its item has reported. It is ignored by default.
inline constexpr int kLaneReportSignal = SIGWINCH;

/// Tells it that its item has been paused on a cluster, until SIGCONT.
inline constexpr int kLanePauseSignal = SIGPWR;

/// The lane of that supervisor's batch below which this process runs, if any.
std::optional<Process> enclosingLane(int supervisor);

/// Everything below `root`, parents first, leaving out other tasks' supervisors with their trees.
/// If `root` supervises `taskId`, also leaves out the daemons that it has inherited from a task
/// that was started inside its own and has ended.
std::vector<Process> descendantsOf(const Process& root, std::string_view taskId = {});

/// As descendantsOf, for this process.
std::vector<Process> ownDescendants(std::string_view taskId = {});

/// The task and the store that a process's environment names.
struct TaskMark {
  std::string id;
  std::string home;
};
TaskMark taskMarkOf(int pid);

}  // namespace bg
