#include <unistd.h>

#include "cmd/cli/console.hpp"
#include "cmd/cli/entry.hpp"
#include "cmd/cli/values.hpp"
#include "cmd/run/batch_options.hpp"
#include "cmd/run/launch_report.hpp"
#include "cmd/views/json.hpp"
#include "cmd/views/task_text.hpp"
#include "runtime/tasks/lookup.hpp"
#include "runtime/tasks/lost_tasks.hpp"
#include "runtime/tasks/owner.hpp"
#include "runtime/tasks/revival.hpp"
#include "store/base/error.hpp"
#include "store/tables/task_writes.hpp"

namespace bg::resume_command {
namespace {

constexpr Manual kManual{
    .name = "bg-resume",
    .summary = "go on with durable tasks after a restart, or with a batch",
    .usage = "[--json]\n[options] ID",
    .description =
        "Without ID, it revives every durable task that a restart or a crash has interrupted, and "
        "prints their IDs. With the ID of such a task, it revives that one and those that it waits "
        "for.\n"
        "With the ID of a batch that has ended, it starts a new batch of the items that failed, "
        "were killed or never started, and prints its ID. That has the batch's command, directory, "
        "options and owner, and your environment. The items keep their numbers.",
    .examples = R"(bg-resume
bg-resume last
# With fewer at a time, and watching.
bg-resume -j 2 -w b1a2)",
    .exitStatus = "0 on success, 1 on failure, 2 for bad usage. With --wait, as bg-wait."};

int reviveAll(Database& database, bool json) {
  const Losses losses = settleLosses(database, runningTaskIds(database), database.patience());
  if (losses.unrecorded) throw StoreError(*losses.unrecorded);
  for (const Task& task : losses.tasks) {
    if (!task.running()) warn(outcomeLine(task));
  }
  sweepSurroundings(database);
  int code = 0;
  bool any = false;
  TaskListPrinter list;
  for (const std::string& id : runningTaskIds(database)) {
    try {
      if (!lookUp(database, id).dormant() || !reviveTask(database, id)) continue;
      any = true;
      json ? list.add(lookUp(database, id)) : printLine(id);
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

int resume(CommandLine& line) {
  std::optional<int64_t> jobs;
  std::optional<std::string> owner;
  line.option("-j, --jobs N", "Run N items at a time.", jobs,
              [](std::string_view text) { return parseInteger(text, 1, kMaxRunningTasks); });
  line.option("--owner OWNER", "Whose newest task 'last' is.", owner, parseName);
  LaunchReport report(line);
  const std::vector<std::string> texts = line.parse();
  if (texts.size() > 1) throw UsageError("Give one ID, or none");
  if (texts.empty() && (jobs || report.waits())) throw UsageError("--jobs and --wait need an ID");

  const Home home = Home::locate();
  auto database = std::make_unique<Database>(home);
  if (texts.empty()) return reviveAll(*database, line.given("json"));
  const std::string id = resolveId(*database, texts.front(), currentOwner(owner), Intent::Change);
  if (const Task task = lookUp(*database, id); task.dormant()) {
    if (jobs) throw UsageError("--jobs is for a batch that has ended. Use bg-edit ID --jobs N");
    const LaunchRequest same{.recipe = findRecipe(*database, id).value_or(Recipe{}),
                             .owner = currentOwner(owner)};
    reviveAllAhead(*database, {id});
    Launch revived{.claims = Claims(home), .database = std::move(database), .id = id};
    exitAtOnce(report.give(revived, same));
  }
  LaunchRequest request = resumeRequest(*database, id);
  database.reset();
  if (jobs) request.recipe.jobs = jobs;
  request.awaited = report.waits();
  Launch launch = launchTask(home, request);
  exitAtOnce(report.give(launch, request));
}

}  // namespace

int main(int argc, char** argv) {
  return runCommand(kManual, argc, argv, resume);
}

}  // namespace bg::resume_command
