#include <unistd.h>

#include "cmd/cli/entry.hpp"
#include "cmd/cli/task_operands.hpp"
#include "cmd/cli/values.hpp"
#include "cmd/views/json.hpp"
#include "cmd/views/task_text.hpp"
#include "cmd/views/typo_hints.hpp"
#include "runtime/control/stop.hpp"
#include "runtime/control/stray_control.hpp"
#include "runtime/lookup/lookup.hpp"
#include "runtime/lookup/owner.hpp"
#include "runtime/lookup/schedule_runs.hpp"
#include "runtime/process/sigkill.hpp"
#include "runtime/process/signals.hpp"
#include "runtime/recovery/lost_tasks.hpp"
#include "store/base/error.hpp"
#include "store/base/text.hpp"
#include "store/tables/task_names.hpp"

namespace bg::kill_command {
namespace {

constexpr Manual kManual{
    .name = "bg-kill",
    .summary = "stop background tasks",
    .usage = "[options] ID...\n[options] --all | --here | --queue QUEUE | --shutdown",
    .description =
        "Sends TERM and CONT to every process of the task, and KILL after the grace. Returns when "
        "nothing is left and the task is recorded as killed. A waiting task never starts. "
        "A task that others waited for with --after-ready is stopped after them.\n"
        "--all and --shutdown need an owner that was named, by --owner, $BG_OWNER or an agent "
        "host, "
        "because all terminals share the owner 'default'.",
    .examples = R"(bg-kill last
bg-kill --all --owner default
# Pause and resume.
bg-kill -s STOP b1a2; bg-kill -s CONT b1a2)"};

/// Leaves in `ids` those that run. Says whether all did.
bool keepRunning(Database& database, TaskIds& ids) {
  return std::erase_if(ids, [&](const std::string& id) {
           const Task task = settleAndLoad(database, id);
           if (!task.running()) warn(notRunningText(task));
           return !task.running();
         }) == 0;
}

bool signalEach(Database& database, const std::vector<Task>& tasks, int number, bool named) {
  bool sent = true;
  for (const Task& task : tasks) {
    try {
      if (task.phase != Phase::Waiting) {
        sendSignal(database, task, number);
      } else if (named) {
        throw Error(formatted("Task {} is waiting, so it has no process to signal", task.id));
      }
    } catch (const Error& error) {
      warn(error.what());
      sent = false;
    }
  }
  return sent;
}

bool reportStopped(const std::vector<Task>& tasks, bool named) {
  bool stopped = true;
  for (const Task& task : tasks) {
    const bool survived = task.outcome.value().error.value_or("").ends_with(kSurvivorsEnding);
    if (task.status() != Status::Killed && named) {
      warn(notRunningText(task));
      stopped = false;
    } else if (survived || isatty(STDERR_FILENO) != 0) {
      warn(outcomeLine(task));
      stopped = stopped && !survived;
    }
  }
  return stopped;
}

/// Stops the tasks that the database has lost, and takes them out of `texts`.
void killStrays(std::vector<std::string>& texts, const StopOrder& order) {
  const Home home = Home::locate();
  const TaskIds strays = takeStrays(home, texts);
  stopStrays(home, strays, order);
  for (const std::string& id : strays) {
    warn(formatted("Task {} is stopped. The database has lost it: run bg-store check", id));
  }
}

/// As it is written for kill(1).
void refuseSignalAsOption(std::string_view word) {
  if (!word.starts_with('-') || !signalNumber(word.substr(1))) return;
  throw UsageError(formatted("Unknown option {}. To send only that signal, use -s {}",
                             visible(word), visible(word.substr(1))));
}

int kill(CommandLine& line) {
  StopOrder order;
  bool all = false;
  bool json = false;
  std::optional<std::string> queue;
  std::optional<std::string> place;
  std::optional<std::string> givenOwner;
  std::optional<int> signal;
  line.flag("-a, --all", "Stop all of the owner's tasks.", all);
  declareHere(line, place, "Stop your tasks in this project, and those that bg-up has started.");
  line.option("-q, --queue QUEUE",
              "Stop this queue's tasks. With --all or --owner, only the owner's.", queue,
              parseName);
  line.flag("--shutdown", "As --all, but leave no notifications, and spare --persist tasks.",
            order.shutdown);
  line.option("--owner OWNER", "Whose tasks.", givenOwner, parseName);
  line.option("--grace DUR", "Time between TERM and KILL. Default: the task's own, usually 3s.",
              order.grace, parseDuration);
  line.option("-s, --signal SIGNAL", "Only send this signal to the task's processes.", signal,
              parseSignal);
  line.flag("--json", "Print {\"tasks\": [...]} afterwards.", json);
  refuseSignalAsOption(line.firstArgument());
  std::vector<std::string> texts = line.parse();
  line.refuseTogether({"signal", "shutdown"});
  line.refuseTogether({"signal", "grace"});
  line.refuseTogether({"queue", "shutdown"});
  line.refuseTogether({"here", "shutdown"});
  const bool named = !all && !queue && !place && !order.shutdown;
  if (named && texts.empty()) throw UsageError("Task ID is required");
  if (!named && !texts.empty())
    throw UsageError("Give task IDs, or --all, --here, --queue or --shutdown, not both");
  std::optional<std::string> owner = all || order.shutdown ? namedOwner(givenOwner) : givenOwner;
  if (place) owner = currentOwner(givenOwner);
  if ((all || order.shutdown) && !owner) {
    throw UsageError(
        formatted("--{} needs a named owner, since all terminals share one. Add --owner default, "
                  "or set BG_OWNER",
                  order.shutdown ? "shutdown" : "all"));
  }

  if (named && !signal) killStrays(texts, order);
  if (named && texts.empty()) {
    if (json) TaskListPrinter().finish();
    return 0;
  }

  Database database(Home::locate());
  warnIfUnknown(database, queue);
  if (!named && !order.shutdown) warnIfOwnerUnknown(database, givenOwner);
  TaskIds ids;
  bool succeeded = true;
  if (named) {
    ids = resolveIds(database, texts, currentOwner(givenOwner), Intent::Change);
    for (std::string& id : ids) id = presentRun(database, id);
    succeeded = keepRunning(database, ids);
  } else {
    if (order.shutdown) {
      ids = shutdownTargets(database, *owner);
    } else if (place && !all && !givenOwner) {
      ids = runningOwnOrShared(database, currentOwner(), *place, queue);
    } else {
      ids = runningTaskIds(database, owner, queue, place);
    }
    if (place && !givenOwner)
      warnOfOthers(database, "stopping", {.owner = owner, .queue = queue, .place = place}, ids);
    std::erase(ids, enclosingTaskId());
  }

  std::vector<Task> tasks;
  if (signal) {
    for (const std::string& id : ids) tasks.push_back(settleAndLoad(database, id));
    std::erase_if(tasks, [](const Task& task) { return !task.running(); });
    succeeded = signalEach(database, tasks, *signal, named) && succeeded;
  } else {
    tasks = stopTasks(database, ids, order);
    succeeded = reportStopped(tasks, named) && succeeded;
  }
  if (json) {
    TaskListPrinter list;
    for (const Task& task : tasks) list.add(task);
    list.finish();
  }
  return succeeded ? 0 : 1;
}

const LinkedCommand kLinked(kManual, kill);

}  // namespace
}  // namespace bg::kill_command
