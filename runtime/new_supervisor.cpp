#include "runtime/new_supervisor.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <memory>

#include "runtime/descriptors.hpp"
#include "runtime/environment.hpp"
#include "runtime/process.hpp"
#include "runtime/supervisor.hpp"
#include "store/error.hpp"

namespace bg {
namespace {

class SpawnSettings {
 public:
  explicit SpawnSettings(int socket) {
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
    posix_spawnattr_init(&attributes);
    const sigset_t blocked = supervisorSignals();
    posix_spawnattr_setsigmask(&attributes, &blocked);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
  }
  SpawnSettings(const SpawnSettings&) = delete;
  SpawnSettings& operator=(const SpawnSettings&) = delete;
  ~SpawnSettings() {
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
  }

  posix_spawn_file_actions_t actions{};
  posix_spawnattr_t attributes{};
};

int spawn(const Assignment& assignment, Fd socket) {
  // A supervisor that carried an enclosing task's id would be killed among that task's remains.
  Environment environment;
  environment.unset("BG_TASK_ID").unset("BG_RESULT_FILE").unset("BG_ON_COMPLETE");
  const std::unique_ptr<char, void (*)(void*)> here(getcwd(nullptr, 0), free);
  if (!here || assignment.recipe.cwd != here.get()) environment.set("PWD", assignment.recipe.cwd);

  const std::string path = siblingExecutable(kSupervisorName);
  const std::vector<std::string> argv{std::string(kSupervisorName), assignment.id};
  const SpawnSettings settings(socket.get());
  pid_t pid = -1;
  const int failure = posix_spawn(&pid, path.c_str(), &settings.actions, &settings.attributes,
                                  execArray(argv).data(), execArray(environment.entries()).data());
  if (failure != 0) throw SystemError("start", path, failure);
  return pid;
}

}  // namespace

NewSupervisor::NewSupervisor(const Assignment& assignment) {
  auto [ourEnd, itsEnd] = makeSocketPair("the supervisor");
  handoff_ = Handoff(std::move(ourEnd));
  pid_ = spawn(assignment, std::move(itsEnd));
  handoff_.send(assignment);
}

NewSupervisor::~NewSupervisor() {
  if (handoff_.descriptor() < 0) return;
  handoff_.close();
  TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
}

Readiness NewSupervisor::awaitReadiness() {
  std::optional<Readiness> readiness = handoff_.receive<Readiness>();
  if (!readiness) throw Error("Cannot start the task: its supervisor died while starting");
  if (readiness->error && !readiness->idTaken) throw Error(*readiness->error);
  return std::move(*readiness);
}

Handoff NewSupervisor::handOver(const Standing& standing) {
  handoff_.send(Verdict{standing.starts, standing.startTime,
                        standing.failure ? standing.failure->error : std::nullopt, standing.watch});
  return std::move(handoff_);
}

}  // namespace bg
