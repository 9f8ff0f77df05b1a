#pragma once

#include "runtime/ipc/handoff.hpp"
#include "runtime/process/identity.hpp"
#include "store/tables/schedule.hpp"

namespace bg {

/// The launcher's half of the handoff. Dropped before handOver(), the supervisor aborts and cleans
/// up after itself.
class NewSupervisor {
 public:
  explicit NewSupervisor(const Assignment& assignment);
  NewSupervisor(const NewSupervisor&) = delete;
  NewSupervisor& operator=(const NewSupervisor&) = delete;
  ~NewSupervisor();

  [[nodiscard]] SupervisorIdentity identity() const { return identityOf(pid_); }

  /// Throws if the supervisor cannot take the task, for any reason but a taken id.
  Readiness awaitReadiness();

  /// Has the command of a task that might have waited forked. Nothing if that failed for now.
  std::optional<Readiness> offerTurn(const Lease& lease);

  Handoff handOver(const Standing& standing);

 private:
  Handoff handoff_;
  int pid_ = -1;
};

}  // namespace bg
