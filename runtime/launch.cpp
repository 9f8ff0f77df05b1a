#include "runtime/launch.hpp"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

#include "runtime/environment.hpp"
#include "runtime/lifeline.hpp"
#include "runtime/loss.hpp"
#include "runtime/new_task.hpp"
#include "runtime/process.hpp"
#include "runtime/supervisor.hpp"
#include "store/error.hpp"
#include "store/schedule.hpp"
#include "store/task_queries.hpp"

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

/// A supervisor that has its assignment. Dropped before handOver(), it aborts and cleans up.
class NewSupervisor {
 public:
  explicit NewSupervisor(const Assignment& assignment) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
      throw SystemError("create", "a socket to the supervisor");
    }
    handoff_ = Handoff(Fd(ends[0]));
    spawn(assignment, Fd(ends[1]));
    handoff_.send(assignment);
  }
  NewSupervisor(const NewSupervisor&) = delete;
  NewSupervisor& operator=(const NewSupervisor&) = delete;
  ~NewSupervisor() {
    if (handoff_.descriptor() < 0) return;
    handoff_.close();
    waitpid(pid_, nullptr, 0);
  }

  Readiness awaitReadiness() {
    std::optional<Readiness> readiness = handoff_.receive<Readiness>();
    if (!readiness) throw Error("Cannot start the task: its supervisor died while starting");
    if (readiness->error && !readiness->idTaken) throw Error(*readiness->error);
    return std::move(*readiness);
  }

  Handoff handOver(const Standing& standing) {
    handoff_.send(Verdict{standing.starts, standing.startTime,
                          standing.failure ? standing.failure->error : std::nullopt,
                          standing.watch});
    return std::move(handoff_);
  }

 private:
  void spawn(const Assignment& assignment, const Fd& socket) {
    // A supervisor that carried an enclosing task's id would be killed among that task's remains.
    Environment environment;
    environment.unset("BG_TASK_ID").unset("BG_RESULT_FILE").unset("BG_ON_COMPLETE");
    const std::unique_ptr<char, void (*)(void*)> here(getcwd(nullptr, 0), free);
    if (!here || assignment.recipe.cwd != here.get()) environment.set("PWD", assignment.recipe.cwd);

    const std::string path = siblingExecutable(kSupervisorName);
    const std::vector<std::string> argv{std::string(kSupervisorName), assignment.id};
    const SpawnSettings settings(socket.get());
    const int failure =
        posix_spawn(&pid_, path.c_str(), &settings.actions, &settings.attributes,
                    execArray(argv).data(), execArray(environment.entries()).data());
    if (failure != 0) throw SystemError("start", path, failure);
  }

  Handoff handoff_;
  pid_t pid_ = -1;
};

/// One try, under the id that `task` has. False if it should be repeated with another.
bool tryLaunch(const Home& home, const LaunchRequest& request, const std::string& hook, Task& task,
               Launch& launch) {
  const Recipe& recipe = request.recipe;
  NewSupervisor supervisor({task.id, home.root(), usePrivateUmask(),
                            recipe.notify && recipe.trigger ? hook : "", recipe});
  // While the supervisor starts.
  if (!launch.database)
    launch.database = std::make_unique<Database>(home, Database::Access::Create);
  Database& database = *launch.database;
  prepareInsert(database);
  const bool idInUse = taskExists(database, task.id);

  const Readiness readiness = supervisor.awaitReadiness();
  if (readiness.idTaken || idInUse) return false;
  if (recipe.input == "-" && link(request.storedInput.c_str(), home.input(task.id).c_str()) != 0) {
    throw SystemError("keep the input", request.storedInput);
  }
  task.supervisor = readiness.supervisor;
  task.outputPath = home.output(task.id);

  std::optional<Task> keyHolder;
  {
    Transaction transaction(database, Transaction::Durability::Synced);
    transaction.hurry();
    if (task.key) keyHolder = findRunningTaskWithKey(database, *task.key);
    if (!keyHolder) {
      Progress start{.attempt = 1, .placement = readiness.placement};
      if (readiness.startsAtOnce) start.phase = Phase::Active;
      const Standing standing = admitTask(transaction, task, recipe, request.jobs, start);
      commitAndWake(transaction, standing.wake);
      launch.supervisor = supervisor.handOver(standing);
    }
  }
  if (keyHolder && recordLosses(database, {keyHolder->id})) return false;
  launch.id = keyHolder ? keyHolder->id : task.id;
  launch.keyWasRunning = keyHolder.has_value();
  launch.endedAtOnce = !keyHolder && !launch.supervisor.awaitRing();
  return true;
}

}  // namespace

Launch launchTask(const Home& home, const LaunchRequest& request) {
  Task task = describeTask(request.recipe, request.owner);
  const std::string hook = request.recipe.onComplete.value_or(environmentValue("BG_ON_COMPLETE"));
  task.hasHook = !hook.empty();
  home.create();
  Launch launch;
  do {
    task.id = randomTaskId();
  } while (!tryLaunch(home, request, hook, task, launch));
  return launch;
}

InputCopy::InputCopy(const Home& home, int descriptor, std::string_view name)
    : path_(home.input(randomTaskId()) + '~') {
  constexpr size_t kPiece = size_t{1} << 20;
  home.create();
  const Fd copy = openFile(path_, O_WRONLY | O_CREAT | O_EXCL);
  try {
    for (std::string piece; !(piece = readAll(descriptor, name, kPiece)).empty();) {
      writeAll(copy.get(), piece, path_);
      if (piece.size() < kPiece) break;  // A terminal would wait for a second end of input.
    }
  } catch (const Error&) {
    unlink(path_.c_str());
    throw;
  }
}

InputCopy::~InputCopy() {
  unlink(path_.c_str());
}

}  // namespace bg
