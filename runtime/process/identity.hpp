#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "runtime/process/process.hpp"
#include "store/model/task.hpp"

namespace bg {

/// A number for the process's session that, unlike its id, no other session has until the next
/// boot: that of its scheduler autogroup. Nothing if the kernel has none.
std::optional<int64_t> sessionMarkOf(int pid);

/// A pid names a process only within one boot and one namespace.
struct PidScope {
  std::string bootId;
  int64_t pidNamespace = 0;
};
const PidScope& ownPidScope();

/// Of this process, as a supervisor.
SupervisorIdentity ownIdentity();

/// The supervisor, if it is alive and in this pid namespace.
std::optional<Process> findSupervisor(const SupervisorIdentity& identity);

}  // namespace bg
