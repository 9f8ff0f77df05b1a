#include "runtime/launch/launch.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "runtime/delivery/claims.hpp"
#include "runtime/ipc/lifeline.hpp"
#include "runtime/ipc/spawn_supervisor.hpp"
#include "runtime/launch/describe_task.hpp"
#include "runtime/launch/first_run.hpp"
#include "runtime/launch/replacement.hpp"
#include "runtime/launch/sandbox.hpp"
#include "runtime/launch/task_port.hpp"
#include "runtime/launch/validate.hpp"
#include "runtime/lookup/lookup.hpp"
#include "runtime/process/task_variables.hpp"
#include "runtime/recovery/lost_tasks.hpp"
#include "runtime/wait/wait.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/model/task_options.hpp"
#include "store/tables/admission.hpp"
#include "store/tables/successors.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

/// False if the holder of a key or a port runs on. A task that is being stopped is no answer to a
/// launch, and must not overlap it either, so that is waited out. After a timeout it may go on to a
/// retry.
bool mayHaveLetGo(Database& database, const Task& holder) {
  if (recordLosses(database, {holder.id})) return true;
  if (holder.phase != Phase::Stopping) return false;
  Wait wait(database, {holder.id});
  if (!holder.stopReason) wait.watcher().watchStore();
  while (wait.task(holder.id).phase == Phase::Stopping) wait.step();
  return true;
}

/// Whether its command is forked only inside the transaction that admits it. That gives it its
/// port, and records a failure to work out its variables as its end.
bool forksInTurn(const LaunchRequest& request) {
  return request.mayWait() || request.recipe.port || variesByAttempt(request.recipe);
}

/// The running tasks that a launch meets, as of one transaction. At most one member is set.
struct Rivals {
  std::optional<std::string> successor;
  std::optional<Task> keyHolder;
  std::optional<Task> portHolder;
  TaskIds replaced;
};

Rivals findRivals(Database& database, const LaunchRequest& request, const Task& task) {
  if (request.onlyAsFirstRerun) {
    if (auto successor = successorOf(database, task.rerunOf.value_or("")))
      return {.successor = std::move(successor)};
  }
  const TaskIds replaced = request.stopReplaced ? tasksToReplace(database, task) : TaskIds{};
  const auto stays = [&](const std::optional<Task>& holder) {
    return holder && std::ranges::count(replaced, holder->id) == 0;
  };
  if (auto holder = task.key ? findRunningTaskWithKey(database, *task.key) : std::nullopt;
      stays(holder))
    return {.keyHolder = std::move(holder)};
  if (auto holder = request.recipe.port ? findPortHolder(database, task) : std::nullopt;
      stays(holder))
    return {.portHolder = std::move(holder)};
  return {.replaced = replaced};
}

/// Stops or waits out those that can be. Says whether the launch is to look again.
bool clearRivals(const Rivals& rivals, const LaunchRequest& request, const Task& task,
                 Launch& launch) {
  Database& database = *launch.database;
  if (rivals.keyHolder) return mayHaveLetGo(database, *rivals.keyHolder);
  if (rivals.portHolder) {
    if (mayHaveLetGo(database, *rivals.portHolder)) return true;
    throw Error(portHolderText(task, *rivals.portHolder));
  }
  if (rivals.replaced.empty()) return false;
  request.stopReplaced(database, rivals.replaced, launch.claims);
  launch.replaced.insert(launch.replaced.end(), rivals.replaced.begin(), rivals.replaced.end());
  return true;
}

/// One try, under the id that `task` has. False if it should be repeated with another.
bool tryLaunch(const Home& home, const LaunchRequest& request, const QueueChange& change,
               const std::string& hook, Task& task, Launch& launch) {
  const Recipe& recipe = request.recipe;
  Surroundings surroundings{.umask = usePrivateUmask(), .hook = hook};
  if (task.durable) surroundings.environment = supervisorEnvironment(recipe).entries();
  NewSupervisor supervisor(
      {task.id, home.root(), surroundings, recipe, kProtocol, forksInTurn(request), task.durable},
      request.redirectedInput);
  // While the supervisor starts.
  task.origin = request.origin ? *request.origin : Origin::here();
  if (!launch.database)
    launch.database = std::make_unique<Database>(home, Database::Access::Create);
  Database& database = *launch.database;
  prepareInsert(database);
  const bool idInUse = taskExists(database, task.id);

  const SetupReport setup = supervisor.awaitSetup();
  if (setup.idTaken || idInUse) return false;
  task.supervisor = setup.identity;
  if (recipe.input == Recipe::kStoredInput &&
      link(request.storedInput.c_str(), home.input(task.id).c_str()) != 0) {
    throw SystemError("keep the input", request.storedInput);
  }
  if (task.durable) keepSurroundings(home, task.id, surroundings);
  task.outputPath = home.output(task.id);
  if (request.awaited && !task.hasHook) launch.claims.share(task.id);

  if (request.streamed) launch.hold.emplace(home, task.id);
  if (recipe.batch) {
    task.itemsJson = ItemCounts{.total = insertItems(database, task.id, request.items)}.json();
  }

  const auto prepare = [&](const Lease& lease) -> std::optional<Progress> {
    const std::optional<SetupReport> forked =
        forksInTurn(request) ? supervisor.offerTurn(lease) : setup;
    if (!forked) return std::nullopt;
    return Progress{.phase = forked->startsAtOnce ? Phase::Active : Phase::Waiting,
                    .attempt = 1,
                    .placement = forked->placement};
  };
  if (task.rerunOf && recipe.projectFile)
    checkPortChange(findRecipe(database, *task.rerunOf).value_or(recipe), recipe);
  // The task is admitted only in a transaction that finds none to replace. So of launches that
  // race, each stops the one before it, and the last runs on.
  Rivals rivals;
  do {
    Transaction transaction(database, Transaction::Durability::Synced);
    transaction.hurry();
    rivals = findRivals(database, request, task);
    if (!rivals.replaced.empty()) {
      checkReplacement(transaction, task, recipe, change, rivals.replaced);
    } else if (!rivals.successor && !rivals.keyHolder && !rivals.portHolder) {
      refuseSecondSchedule(database, task);
      leasePortTo(transaction, task, recipe);
      const Admission admission = admitTask(transaction, task, recipe, change, prepare);
      commitAndWake(transaction, admission.wake);
      launch.supervisor = supervisor.handOver(admission);
    }
  } while (clearRivals(rivals, request, task, launch));

  if (rivals.keyHolder || rivals.successor) {
    launch.id = rivals.keyHolder ? rivals.keyHolder->id : rivals.successor.value_or("");
    launch.instead = rivals.keyHolder ? Launch::Instead::KeyHolder : Launch::Instead::Successor;
    launch.hold.reset();
    return true;
  }
  launch.id = task.id;
  // A supervisor that cannot ring hangs up too, and its task runs on.
  launch.endedAtOnce =
      !launch.supervisor.awaitRing() && !settleAndLoad(database, task.id).running();
  return true;
}

}  // namespace

Launch launchTask(const Home& home, LaunchRequest request) {
  return launchTask(home, std::move(request), Claims(home), nullptr);
}

Launch launchTask(const Home& home, LaunchRequest request, Claims claims,
                  std::unique_ptr<Database> database) {
  validate(request.recipe);
  if (request.stopReplaced && trimmed(request.recipe.name.value_or("")).empty()) {
    throw UsageError(formatted("{} needs {}", findTaskOption("replace")->label(),
                               findTaskOption("name")->label()));
  }
  checkEnvFiles(request.recipe, request.mayWait());
  planFirstRun(request.recipe);
  const QueueChange change = takeQueueChange(request.recipe);
  Task task = describeTask(request.recipe, request.owner);
  const std::string hook = request.recipe.onComplete.value_or(environmentValue("BG_ON_COMPLETE"));
  task.hasHook = !hook.empty();
  task.held = request.held;
  task.durable = request.recipe.durable;
  task.protocol = kProtocol;
  task.rerunOf = request.rerunOf;
  task.lineItems = request.lineItems;
  refuseFleetingSandbox();
  home.create();
  Launch launch{std::move(claims), std::move(database)};
  // A supervisor is started as durable or not. Other launches open the database while it starts.
  if (!task.durable && request.recipe.queue) {
    if (!launch.database)
      launch.database = std::make_unique<Database>(home, Database::Access::Create);
    task.durable = isDurable(*launch.database, *request.recipe.queue);
  }
  do {
    task.id = randomTaskId();
  } while (!tryLaunch(home, request, change, hook, task, launch));
  return launch;
}

}  // namespace bg
