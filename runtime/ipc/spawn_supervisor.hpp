#pragma once

#include "runtime/ipc/handoff.hpp"
#include "runtime/process/environment.hpp"
#include "store/tables/admission.hpp"

namespace bg {

/// The launcher's half of the handoff. Dropped before handOver(), the supervisor aborts and cleans
/// up after itself. That of a durable task, or of one with a limit on its memory, starts in a scope
/// of its own, where there can be one.
class NewSupervisor {
 public:
  /// `input` is the descriptor that the recipe's input stands for, if it is open.
  explicit NewSupervisor(Assignment assignment, int input = -1);
  NewSupervisor(const NewSupervisor&) = delete;
  NewSupervisor& operator=(const NewSupervisor&) = delete;
  ~NewSupervisor();

  /// Throws if the supervisor cannot take the task, for any reason but a taken id.
  SetupReport awaitSetup();

  /// Has the command of a task that might have waited forked. Nothing if that failed for now.
  std::optional<SetupReport> offerTurn(const Lease& lease);

  Handoff handOver(const Admission& admission);

 private:
  void start(const Assignment& assignment, int input, std::vector<std::string> prefix);
  void dismiss();

  Handoff handoff_;
  int pid_ = -1;
};

/// What a supervisor inherits from this process.
Environment supervisorEnvironment(const Recipe& recipe);

/// What a supervisor needs to take over a durable task. Nothing if its surroundings are gone.
std::optional<Assignment> assignmentToGoOn(Database& database, const Task& task);

}  // namespace bg
