#include "runtime/supervisor/serve.hpp"

#include <sys/prctl.h>

#include "runtime/output/warning_log.hpp"
#include "runtime/process/cgroup.hpp"
#include "runtime/supervisor/alert_hook.hpp"
#include "runtime/supervisor/completion_hook.hpp"
#include "runtime/supervisor/supervisor.hpp"
#include "store/base/error.hpp"
#include "store/tables/deletion.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

/// After an aborted launch. A launcher that died may have committed the row, which then reads as
/// lost and keeps its empty output.
void removeFilesUnlessRecorded(const Home& home, const std::string& id) {
  try {
    Database database(home, Database::Access::Supervisor);
    if (taskExists(database, id)) return;
    if (discardItems(database, id)) shrinkDatabase(database);
  } catch (const Error&) {
    // The launcher has met the same fault and reported it.
  }
  home.removeTaskFiles(id);
}

}  // namespace

bool supervise(Handoff launcher) {
  const std::optional<Assignment> assignment = launcher.receive<Assignment>();
  if (!assignment) return false;
  if (assignment->protocol != kProtocol) {
    launcher.send(SetupReport{
        .error =
            "Cannot start the task: this program and the installed bg-supervisor are of "
            "different releases. Restart the program or its agent, or install all of one release"});
    return true;
  }
  const Home home(assignment->home);
  home.follow();
  const sigset_t queued = supervisorSignals();
  sigprocmask(SIG_SETMASK, &queued, nullptr);
  // An emulator that lacks it says EINVAL, and a task is still of use there.
  if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0 && errno != EINVAL) {
    launcher.send(SetupReport{.error = SystemError("adopt", "the task's processes").what()});
    return true;
  }
  usePrivateUmask();

  const bool launches = assignment->role == Assignment::Role::Launch;
  if (launches && diskIsFull(home)) {
    launcher.send(SetupReport{
        .error = formatted("Cannot start the task in {}: the disk is full. Free some space, for "
                           "example with bg-clean",
                           home.root())});
    return true;
  }
  // Even at its launch, since the way into its scope has changed the environment.
  if (assignment->durable || (launches && !assignment->surroundings.environment.empty()))
    enterSurroundings(*assignment);
  if (assignment->recipe.memory) prepareScopeForLimits(assignment->id);
  if (assignment->role == Assignment::Role::Hook) {
    deliverForLostTask(*assignment, launcher);
    return true;
  }

  if (assignment->role == Assignment::Role::AlertHook) {
    deliverAlerts(*assignment, launcher);
    return true;
  }
  std::optional<Supervisor> supervisor;
  std::optional<Admission> admission;
  try {
    admission = supervisor.emplace(*assignment, launcher).awaitAdmission();
  } catch (const Error& error) {
    const auto* system = dynamic_cast<const SystemError*>(&error);
    const bool idTaken = system != nullptr && system->number() == EEXIST;
    if (!idTaken && launches) home.removeTaskFiles(assignment->id);
    launcher.send(SetupReport{.error = error.what(), .idTaken = idTaken});
    return true;
  }
  if (!admission) {
    if (launches) removeFilesUnlessRecorded(home, assignment->id);
    return true;
  }
  try {
    supervisor->run(*admission);
  } catch (const std::exception& error) {
    // The task now reads as lost, which is the truth.
    logWarning(home, assignment->id, std::string("The supervisor failed: ") + error.what());
  }
  return true;
}

}  // namespace bg
