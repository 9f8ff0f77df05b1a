#include <unistd.h>

#include "cmd/cli/console.hpp"
#include "cmd/cli/entry.hpp"
#include "cmd/cli/task_operands.hpp"
#include "cmd/cli/values.hpp"
#include "cmd/run/launch_report.hpp"
#include "cmd/views/json.hpp"
#include "cmd/views/task_text.hpp"
#include "runtime/control/rerun.hpp"
#include "runtime/lookup/lineage.hpp"
#include "runtime/lookup/lookup.hpp"
#include "runtime/lookup/owner.hpp"
#include "runtime/lookup/schedule_runs.hpp"
#include "runtime/recovery/lost_tasks.hpp"
#include "runtime/recovery/revival.hpp"
#include "store/base/error.hpp"
#include "store/base/text.hpp"
#include "store/tables/task_writes.hpp"

namespace bg::resume_command {
namespace {

constexpr Manual kManual{
    .name = "bg-resume",
    .summary = "go on with what has failed or was interrupted",
    .usage = "[--here] [--json]\n[options] ID",
    .description =
        "Without ID, it revives every durable task that a restart or a crash has interrupted, and "
        "prints their IDs. With the ID of such a task, it revives that one and those that it waits "
        "for.\n"
        "With the ID of a task that did not complete, it runs again what failed upstream, and then "
        "the task, and prints that one's new ID. Of a batch it runs only the unfinished items, "
        "under "
        "their old numbers. The new tasks have the old ones' commands, directories, options and "
        "owners, and your environment.\n"
        "It goes on from the newest rerun of a task. If that runs or has completed, it prints that "
        "ID "
        "and starts nothing.",
    .examples = R"(bg-resume
bg-resume last
# With fewer at a time, and watching.
bg-resume -j 2 -w b1a2)",
    .exitStatus = "0 on success, 1 on failure, 2 for bad usage. With --wait, as bg-wait."};

int reviveAll(Database& database, const std::optional<std::string>& owner,
              const std::optional<std::string>& place, bool json) {
  const Losses losses =
      settleLosses(database, runningTaskIds(database, owner, {}, place), database.patience());
  if (losses.unrecorded) throw StoreError(*losses.unrecorded);
  for (const Task& task : losses.tasks) {
    if (!task.running()) warn(outcomeLine(task));
  }
  sweepSurroundings(database);
  int code = 0;
  bool any = false;
  TaskListPrinter list;
  for (const std::string& id : runningTaskIds(database, owner, {}, place)) {
    try {
      if (!settleAndLoad(database, id).dormant() || !reviveTask(database, id)) continue;
      any = true;
      json ? list.add(settleAndLoad(database, id)) : printLine(id);
    } catch (const Error& error) {
      warn(formatted("Cannot revive {}: {}", id, error.what()));
      code = 1;
    }
  }
  if (json) list.finish();
  if (!any && !json && code == 0 && isatty(STDERR_FILENO) != 0)
    remark("No task is waiting to be revived\n");
  return code;
}

/// Reports a task that needs no rerun, after reviving it if it was interrupted.
int goOnWith(const Task& task, const std::string& owner, const LaunchReport& report) {
  Launch found{.claims = Claims(Home::locate()),
               .database = std::make_unique<Database>(Home::locate()),
               .id = task.id};
  if (!task.dormant()) found.instead = Launch::Instead::Successor;
  if (task.running()) reviveAllAhead(*found.database, {task.id});
  return report.give(
      found, {.recipe = findRecipe(*found.database, task.id).value_or(Recipe{}), .owner = owner});
}

int runAgain(Database& database, const Task& task, std::optional<int64_t> jobs,
             const LaunchReport& report) {
  Reruns reruns(database, {task.id}, Reruns::Kind::Resumed);
  for (const std::string& upstream : reruns.order()) {
    if (upstream == task.id) continue;
    const Launch launch = reruns.launch(reruns.request(upstream));
    if (launch.instead) continue;
    warn(formatted("First \"{}\" runs again, as {}",
                   visible(settleAndLoad(database, launch.id).name), launch.id));
  }
  LaunchRequest request = reruns.request(task.id);
  if (jobs) request.recipe.jobs = jobs;
  report.prepare(request);
  Launch launch = reruns.launch(request);
  return report.give(launch, request);
}

bool isUnfinished(const Task& task) {
  return task.status() == Status::Failed || task.status() == Status::Killed;
}

/// A schedule's name leads to its next run, but means the last one if that has failed.
Task taskToResume(Database& database, const std::string& text, const std::string& owner) {
  const std::string id = resolveId(database, text, owner, Intent::Change);
  const std::string last = id.starts_with(text) ? id : lastStartedRun(database, id);
  if (last == id || !isUnfinished(settleAndLoad(database, last))) return newestOfLine(database, id);
  reviveAllAhead(database, {id});
  return newestOfLine(database, last);
}

int resume(CommandLine& line) {
  std::optional<int64_t> jobs;
  std::optional<std::string> owner;
  line.option("-j, --jobs N",
              "Run N items at a time. 50% is half of the CPUs, and 0 as many as can be.", jobs,
              parseJobs);
  line.option("--owner OWNER",
              "Whose task 'last' or a name means. Without ID, revive only this owner's.", owner,
              parseName);
  std::optional<std::string> place;
  declareHere(line, place, "Without ID, revive only this project's tasks.");
  LaunchReport report(line);
  const std::vector<std::string> texts = line.parse();
  if (texts.size() > 1) throw UsageError("Give one ID, or none");
  if (texts.empty() && (jobs || report.waits())) throw UsageError("--jobs and --wait need an ID");

  if (place && !texts.empty()) throw UsageError("Give an ID or --here, not both");
  Database database(Home::locate());
  if (texts.empty()) return reviveAll(database, owner, place, line.given("json"));

  const Task task = taskToResume(database, texts.front(), currentOwner(owner));
  if (jobs && !task.itemsJson) throw UsageError(formatted("--jobs: {} is not a batch", task.id));
  if (jobs && task.running()) {
    throw UsageError(
        formatted("--jobs is for a batch that has ended. Use bg-edit {} --jobs N", task.id));
  }
  exitAtOnce(isUnfinished(task) ? runAgain(database, task, jobs, report)
                                : goOnWith(task, currentOwner(owner), report));
}

const LinkedCommand kLinked(kManual, resume);

}  // namespace
}  // namespace bg::resume_command
