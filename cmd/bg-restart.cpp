#include <map>

#include "cmd/cli/entry.hpp"
#include "cmd/cli/task_operands.hpp"
#include "cmd/cli/values.hpp"
#include "cmd/run/launch_report.hpp"
#include "cmd/views/json.hpp"
#include "cmd/views/task_text.hpp"
#include "cmd/views/typo_hints.hpp"
#include "runtime/control/rerun.hpp"
#include "runtime/control/restart.hpp"
#include "runtime/lookup/listing.hpp"
#include "runtime/lookup/lookup.hpp"
#include "runtime/lookup/owner.hpp"
#include "runtime/lookup/schedule_runs.hpp"
#include "store/base/error.hpp"
#include "store/base/quantities.hpp"
#include "store/base/strings.hpp"

namespace bg::restart_command {
namespace {

constexpr Manual kManual{
    .name = "bg-restart",
    .summary = "restart active tasks, or run finished ones again as a set",
    .usage = "[options] ID...\n[options] [--queue QUEUE] [--status STATUS]",
    .description =
        "An active task is stopped and begins its next attempt, under the same ID.\n"
        "Reruns each finished task as bg-run --rerun does, oldest first, and prints the new IDs. "
        "Where one "
        "of them waited for another, its rerun waits for the other's rerun.\n"
        "--status alone takes your own tasks; --queue takes those of every owner. Both pass over a "
        "task "
        "that has been run again already.",
    .examples = R"(bg-restart last
bg-restart --queue gpu --status failed --since today)",
    .exitStatus = "0 on success, 1 if a task could not be started, 2 for bad usage."};

/// Reports the restarted `tasks`, and launches the reruns.
/// Says whether all have started or wait. The IDs are printed as they come, so a failure hides
/// none.
bool launchAll(std::vector<Task> tasks, Reruns& reruns, bool held, bool json) {
  bool succeeded = true;
  for (const Task& task : tasks) {
    if (!json) printLine(task.id);
    if (task.status() == Status::Running || task.status() == Status::Completed) continue;
    warn(outcomeLine(task));
    succeeded = false;
  }
  const size_t restarted = tasks.size();
  for (const std::string& earlierId : reruns.order()) {
    try {
      LaunchRequest request = reruns.request(earlierId);
      request.held = held;
      const Launch launch = reruns.launch(request);
      if (launch.instead == Launch::Instead::Successor) continue;
      const Task& task = tasks.emplace_back(settleAndLoad(*launch.database, launch.id));
      if (!json) printLine(task.id);
      flushOutput();
      if (launch.instead)
        warn(formatted("{} has the key of {} and is running{}", task.id, earlierId,
                       keyHolderText(task, request)));
      if (launch.endedAtOnce && task.status() == Status::Failed) {
        warn(outcomeLine(task));
        succeeded = false;
      }
    } catch (const Error& error) {
      warn(formatted("{}. Stopped at {}, after {} of {} tasks", error.what(), earlierId,
                     tasks.size() - restarted, reruns.order().size()));
      succeeded = false;
      break;
    }
  }
  if (json) {
    TaskListPrinter list;
    for (const Task& task : tasks) list.add(task);
    list.finish();
  }
  return succeeded;
}

int restart(CommandLine& line) {
  TaskFilter filter;
  bool held = false;
  bool json = false;
  line.option("-q, --queue QUEUE", "Take this queue's finished tasks.", filter.queue, parseName);
  line.add("-s, --status STATUS", "Take those that are completed, failed or killed. Repeatable.",
           [&](const std::string& text) {
             for (const Status status : parseStatuses(text)) filter.statuses.push_back(status);
           });
  line.option("--since TIME", "Only those that ended since then: 2h, today, 2025-01-31.",
              filter.since, parseSince);
  declareHere(line, filter.place, "Only those of this project, with all that bg-up has started.");
  line.option("--owner OWNER", "Whose tasks.", filter.owner, parseName);
  line.flag("--hold", "Hold the new tasks, for bg-edit.", held);
  line.flag("--json", "Print the new tasks as {\"tasks\": [...]}.", json);
  const std::vector<std::string> texts = line.parse();
  const bool filters = filter.queue || !filter.statuses.empty();
  if (texts.empty() && !filters) {
    throw UsageError(
        filter.place || filter.since
            ? "--here and --since only narrow a selection. Add --status failed, or --queue QUEUE"
            : "Give task IDs, --queue or --status");
  }
  if (!texts.empty() && (filters || filter.since || filter.place)) {
    throw UsageError("Give task IDs, or --queue, --status, --here and --since, not both");
  }
  if (std::ranges::count(filter.statuses, Status::Running) > 0) {
    throw UsageError("--status: it selects finished tasks. Name an active one");
  }

  Database database(Home::locate());
  std::map<int64_t, std::string> idsByAge;
  std::vector<Task> active;
  for (const std::string& id :
       resolveIds(database, texts, currentOwner(filter.owner), Intent::Change)) {
    Task task = settleAndLoad(database, id);
    // A name means the schedule, whose run may have ended since it was looked up.
    const bool byName = std::ranges::none_of(texts, [&](const std::string& text) {
      return text != task.name && id.starts_with(lowerCase(trimmed(text)));
    });
    for (std::string next;
         byName && !task.running() && (next = presentRun(database, task.id)) != task.id;)
      task = settleAndLoad(database, next);
    if (task.running() && held) throw UsageError(formatted("--hold: {} has not ended", id));
    if (task.running()) {
      active.push_back(task);
    } else {
      idsByAge[task.seq] = task.id;
    }
  }
  if (filters) {
    warnIfUnknown(database, filter.queue);
    warnIfOwnerUnknown(database, filter.owner);
    const std::string caller = currentOwner(filter.owner);
    const bool ownOrShared = filter.place && !filter.queue && !filter.owner;
    if (!filter.queue && !ownOrShared) filter.owner = caller;
    const std::optional<std::string> project = Origin::here().project;
    int64_t elsewhere = 0;
    forEachMatch(database, filter, [&](const Task& task) {
      if (task.running() || task.rerunAs) return true;
      if (ownOrShared && task.owner != caller && !task.projectFile) return true;
      idsByAge[task.seq] = task.id;
      if (project && task.origin.project != project) ++elsewhere;
      return true;
    });
    if (elsewhere > 0)
      warn(formatted("This takes {} from outside this project. --here leaves such tasks out",
                     counted(elsewhere, "task")));
    if (idsByAge.empty())
      warn("No finished task matches that has not been run again, so nothing was started");
  }
  TaskIds finished;
  for (const auto& [seq, id] : idsByAge) finished.push_back(id);
  Reruns reruns(database, finished, filters ? Reruns::Kind::Selected : Reruns::Kind::Named);
  std::ranges::sort(active, {}, &Task::seq);
  return launchAll(restartTasks(database, active), reruns, held, json) ? 0 : 1;
}

const LinkedCommand kLinked(kManual, restart);

}  // namespace
}  // namespace bg::restart_command
