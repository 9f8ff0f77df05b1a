#include "runtime/ipc/spawn_supervisor.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <memory>

#include "runtime/process/cgroup.hpp"
#include "runtime/process/descriptors.hpp"
#include "runtime/process/environment.hpp"
#include "runtime/process/signals.hpp"
#include "runtime/process/tree.hpp"
#include "runtime/process/user_manager.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

/// Not posix_spawn, which spends a twentieth of a launch on resetting each signal in turn. The
/// signals stay blocked instead, so that no handler can run in the borrowed memory.
int startInOwnSession(const std::string& path, char** argv, char** environment, int input) {
  const AllSignalsBlocked blocked;
  volatile int failure = 0;
  const pid_t pid = vfork();
  if (pid == 0) {
    if (setsid() >= 0 && dup2(input, STDIN_FILENO) >= 0) execve(path.c_str(), argv, environment);
    failure = errno;
    _exit(127);
  }
  if (pid < 0) throw SystemError("start", path);
  if (failure == 0) return pid;
  waitpid(pid, nullptr, 0);
  throw SystemError("start", path, failure);
}

/// At the end, so that no other program is shadowed.
void putToolsOnPath(Environment& environment) {
  const char* given = std::getenv("PATH");
  const std::string path = given == nullptr ? "/bin:/usr/bin" : given;  // As execvp has it.
  const std::string folder = parentOf(siblingExecutable(kSupervisorName));
  if (std::ranges::count(split(path, ':'), folder) > 0 || findOnPath("bg-run", path)) return;
  // A PATH has no way to spell a colon.
  if (folder.find(':') == std::string::npos) environment.set("PATH", path + ':' + folder);
}

/// Whether a task that is not durable should have a scope too.
bool wantsScopeForMemory(bool limited) {
  if (!limited && std::getenv("BG_TASK_ID") == nullptr) return false;
  const std::string group = ownCgroup();
  // A task that is started inside another is no part of that one's memory.
  if (group.find(kLimitedGroupPrefix) != std::string::npos) return true;
  // A limit must not move a task to where a logout would end it.
  return limited && (!managerEndsAtLogout() || group.find("/user@") != std::string::npos);
}

void checkHandoff(const Handoff& handoff) {
  if (handoff.fault() != 0) throw SystemError("talk to", "the supervisor", handoff.fault());
}

}  // namespace

Environment supervisorEnvironment(const Recipe& recipe) {
  // A supervisor that carried an enclosing task's id would be killed among that task's remains.
  Environment environment;
  environment.unset("BG_TASK_ID").unset("BG_RESULT_FILE").unset("BG_ON_COMPLETE").unset("BG_SLOT");
  const std::unique_ptr<char, void (*)(void*)> here(getcwd(nullptr, 0), free);
  if (!here || recipe.cwd != here.get()) environment.set("PWD", recipe.cwd);
  putToolsOnPath(environment);
  return environment;
}

NewSupervisor::NewSupervisor(Assignment assignment, int input) {
  assignment.inputFollows = input >= 0;
  const bool limited = assignment.recipe.memory && !assignment.recipe.slurm;
  const bool launches = assignment.role == Assignment::Role::Launch;
  if (assignment.durable || (launches && wantsScopeForMemory(limited))) {
    for (auto& prefix : ownScopePrefixes(scopeName(assignment.id, limited), limited)) {
      // The way into a scope changes the environment.
      if (!assignment.durable)
        assignment.surroundings.environment = supervisorEnvironment(assignment.recipe).entries();
      start(assignment, input, std::move(prefix));
      if (handoff_.awaitAnswer()) return;
      dismiss();
    }
  }
  // If systemd-run has failed, it has said why. The task is durable in the caller's cgroup too.
  start(assignment, input, {});
}

void NewSupervisor::start(const Assignment& assignment, int input,
                          std::vector<std::string> prefix) {
  Environment environment = supervisorEnvironment(assignment.recipe);
  if (!prefix.empty()) pointAtManager(environment);
  std::vector<std::string> argv = std::move(prefix);
  argv.push_back(siblingExecutable(kSupervisorName));
  argv.push_back(assignment.id);
  const std::string path = argv.front();
  if (argv.size() == 2) argv.front() = kSupervisorName;
  auto [ourEnd, itsEnd] = makeSocketPair("the supervisor");
  pid_ = startInOwnSession(path, execArray(argv).data(), execArray(environment.entries()).data(),
                           itsEnd.get());
  itsEnd.close();
  handoff_ = Handoff(std::move(ourEnd));
  handoff_.send(assignment);
  if (input >= 0) handoff_.sendDescriptor(input);
}

NewSupervisor::~NewSupervisor() {
  dismiss();
}

void NewSupervisor::dismiss() {
  if (handoff_.descriptor() < 0 && handoff_.fault() == 0) return;
  handoff_.close();
  TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
}

SetupReport NewSupervisor::awaitSetup() {
  std::optional<SetupReport> setup = handoff_.receive<SetupReport>();
  checkHandoff(handoff_);
  if (!setup) throw Error("Cannot start the task: its supervisor died while starting");
  if (setup->error && !setup->idTaken) throw Error(*setup->error);
  return std::move(*setup);
}

std::optional<SetupReport> NewSupervisor::offerTurn(const Lease& lease) {
  handoff_.send(LaunchOrder{.forks = true, .lease = lease});
  SetupReport setup = awaitSetup();
  return setup.placement.pid ? std::optional(std::move(setup)) : std::nullopt;
}

Handoff NewSupervisor::handOver(const Admission& admission) {
  handoff_.send(admission);
  checkHandoff(handoff_);
  return std::move(handoff_);
}

std::optional<Assignment> assignmentToGoOn(Database& database, const Task& task) {
  std::optional<Surroundings> surroundings = loadSurroundings(database.home(), task.id);
  std::optional<Recipe> recipe = findRecipe(database, task.id);
  if (!surroundings || !recipe) return std::nullopt;
  return Assignment{.id = task.id,
                    .home = database.home().root(),
                    .surroundings = std::move(*surroundings),
                    .recipe = std::move(*recipe),
                    .protocol = kProtocol,
                    .mayWait = true,
                    .durable = true,
                    .role = Assignment::Role::Revive,
                    .history = {task.attempt, task.revision, task.startTime, task.notBefore,
                                task.output.unsaved, task.restartsAsked}};
}

}  // namespace bg
