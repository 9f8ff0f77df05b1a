#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/base/file.hpp"
#include "store/model/task.hpp"

namespace bg {

inline constexpr std::string_view kSupervisorName = "bg-supervisor";

/// A process as /proc showed it at one moment. The pid and the start time identify it together.
struct Process {
  int pid = 0;
  int64_t startTicks = 0;
  int parent = 0;
  int group = 0;
  int session = 0;
  bool exited = false;  ///< It only waits to be reaped.
  bool stopped = false;
  int64_t cpuTicks = 0;  ///< Its own and those of the children that it has reaped.
  int64_t residentPages = 0;
  std::string name;

  /// A pidfd for this very process; empty if it is gone, whoever has its pid now.
  [[nodiscard]] Fd open() const;

  /// Signals this very process. False if it is gone or not ours to signal.
  bool signal(int number) const;
};

std::optional<Process> findProcess(int pid);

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

/// A number for the process's session that, unlike its id, no other session has until the next
/// boot: that of its scheduler autogroup. Nothing if the kernel has none.
std::optional<int64_t> sessionMarkOf(int pid);

/// A pid names a process only within one boot and one namespace.
struct PidScope {
  std::string bootId;
  int64_t pidNamespace = 0;
};
const PidScope& ownPidScope();

/// Of a child that this process has not reaped.
SupervisorIdentity identityOf(int pid);

/// The supervisor, if it is alive and in this pid namespace.
std::optional<Process> findSupervisor(const SupervisorIdentity& identity);

/// The path of another of our executables, beside the running one.
std::string siblingExecutable(std::string_view name);

}  // namespace bg
