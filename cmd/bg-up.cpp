#include <unistd.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "cmd/cli/console.hpp"
#include "cmd/cli/entry.hpp"
#include "cmd/cli/values.hpp"
#include "cmd/project/file_keys.hpp"
#include "cmd/project/up_report.hpp"
#include "cmd/project/up_wait.hpp"
#include "cmd/views/interleaved_printer.hpp"
#include "cmd/views/live_line.hpp"
#include "cmd/views/task_text.hpp"
#include "runtime/lookup/owner.hpp"
#include "runtime/output/excerpt.hpp"
#include "runtime/reading/selected_output.hpp"
#include "runtime/wait/follow_output.hpp"
#include "store/base/text.hpp"

namespace bg::up_command {
namespace {

constexpr Manual kManual{
    .name = "bg-up",
    .summary = "bring up a project's services or pipeline, from bg.toml or a Procfile",
    .usage = "[options] [NAME...]",
    .description =
        "Starts the named tasks of the project's file, with all that they need. Without names, it "
        "takes every task that no other needs and that is not manual. What runs as the file "
        "describes it is left alone, and what has changed is replaced.\n"
        "It returns when every service is ready, and prints each task's name, state and port. Each "
        "worktree has its own tasks and ports. Ctrl-C leaves them running, and bg-down stops "
        "them.\n"
        "In bg.toml a task has a header such as [task.web], its command as run, and the long "
        "options of bg-run as further keys. A .env beside the file is read for every task.",
    .examples = R"(bg-up
bg-up --follow api
# A pipeline.
bg-up --wait publish || bg-status --tree publish)",
    .exitStatus =
        "0 once all is up; 1 if a task fails or the file is wrong; 2 for bad usage or a bad env "
        "file; 75 if "
        "--timeout passed; 130 after Ctrl-C.",
    .operand = "TASK"};

void detachOnInterrupt() {
  std::signal(SIGINT, [](int) {
    writeFully(STDERR_FILENO,
               "\nbg-up: Detached; the tasks keep running. Follow them with bg-logs -f --here, or "
               "stop them with bg-down\n");
    _exit(128 + SIGINT);
  });
}

/// False if the deadline came first.
bool awaitProject(Wait& wait, UpWait& project, Instant deadline) {
  // Where no line can be redrawn, a wait is worth a line once it has lasted.
  constexpr Millis kWorthALine = 2s;
  LiveLine line;
  const bool live = LiveLine::possible();
  std::string awaited;
  Instant lineDue = kNever;
  for (Watcher::Events events;;) {
    const Instant next = project.look(events);
    if (project.awaited().empty()) return true;
    if (now() >= deadline) return false;
    if (std::exchange(awaited, project.awaited()) != awaited)
      lineDue = live ? kNever : now() + kWorthALine;
    if (live) line.show("Waiting for " + awaited);
    if (now() >= lineDue) {
      warn("Waiting for " + awaited);
      lineDue = kNever;
    }
    events = wait.step(std::min({next, lineDue, deadline}));
  }
}

/// Prints the tasks' output, and says when each is ready or has ended. It goes on until all have
/// ended, or until `goal`, if there is one, has no more to wait for.
bool followProject(Database& database, Wait& wait, const Plan& plan, Instant deadline,
                   UpWait* goal) {
  constexpr int64_t kEarlierLines = 10;
  std::vector<Task> tasks;
  std::vector<std::string> names;
  std::list<OutputReader> readers;
  TaskIds untold;
  for (const PlannedTask& planned : plan.tasks) {
    if (!planned.task || planned.action == PlannedTask::Action::Skip) continue;
    const Task& task = tasks.emplace_back(wait.task(planned.task->id));
    names.push_back(task.name);
    const int64_t from =
        planned.starts()
            ? 0
            : selectExcerpt(openSelected(database, task, {}), {.lines = kEarlierLines}).from;
    readers.emplace_back(database, task, OutputSelection{}, from);
    if (planned.described->recipe.tellsReadiness() && !task.ready()) untold.push_back(task.id);
  }
  const auto tell = [&](const Watcher::Events& events) {
    for (const std::string& id : events.released) warn(outcomeLine(wait.task(id)));
    std::erase_if(untold, [&](const std::string& id) {
      if (!events.storeChanged) return false;
      const Task task = wait.task(id);
      if (task.running() && task.ready())
        warn(formatted("{} is ready{}", visible(task.name),
                       task.port ? formatted(" on port {}", *task.port) : ""));
      return task.ready() || !task.running();
    });
    return goal == nullptr || goal->look(events) != Instant::min() || !goal->allEndsSeen();
  };
  InterleavedPrinter printer(database.home(), tasks, names);
  wait.watcher().watchReader();
  return followOutput(wait, std::move(readers), printer, {.deadline = deadline, .goesOn = tell});
}

void printReport(const UpReport& report, bool json) {
  print(json ? jsonText(report.json()) + '\n' : report.table(true));
}

int up(CommandLine& line) {
  UpOrder order;
  std::optional<std::string> path;
  std::optional<std::string> owner;
  Instant deadline = kNever;
  bool follows = false;
  bool json = false;
  line.flag("-f, --follow", "Stay, and print the tasks' output, each line after its name.",
            follows);
  line.flag("-w, --wait", "Wait until the tasks that were asked for have ended, as for a pipeline.",
            order.toTheEnd);
  line.flag("-n, --dry-run", "Only say what would be done.", order.dryRun);
  line.option("-t, --timeout DUR", "Stop waiting after this long. The tasks go on.", deadline,
              [](std::string_view text) { return now() + parseDuration(text); });
  line.option("--file FILE", "Read this file. Unless it is named *.toml, it is a Procfile.", path);
  line.option("--owner OWNER", "Who is notified of the tasks that this starts.", owner, parseName);
  line.flag("--json", R"(Print {"tasks": [...], "actions": {...}, "ports": {...}}.)", json);
  line.add("--names", "Only list the names in the file.", [](const std::string&) {});
  line.add("--schema", "Only print the JSON Schema of bg.toml, for an editor.",
           [](const std::string&) {});
  order.names = line.parse();
  line.refuseTogether({"follow", "json"});
  line.refuseTogether({"follow", "dry-run"});
  if (line.given("schema")) {
    printLine(projectSchema());
    return 0;
  }
  if (follows && !path && !order.names.empty() &&
      (order.names[0].ends_with(".toml") || order.names[0].starts_with("Procfile")))
    throw UsageError(
        formatted("-f means --follow. To read that file, use --file {}", visible(order.names[0])));
  const ProjectFile file = readProjectFile(path ? *path : findProjectFile("."));
  if (line.given("names")) {
    for (const FileTask& task : file.tasks) printLine(task.name);
    return 0;
  }
  order.owner = currentOwner(owner);
  order.takesOver = owner || !namedOwner(std::nullopt);
  for (const std::string& name : order.names) static_cast<void>(file.indexOf(name));

  BroughtUp project = bringUp(Home::locate(), file, order);
  Database& database = *project.database;
  for (const std::string& sentence : remarksOn(project.plan)) warn(sentence);
  if (order.dryRun) {
    printReport(UpReport(database, project.plan, order), json);
    return 0;
  }
  database.home().follow();
  detachOnInterrupt();
  Wait wait(database, project.ids(), order.owner, std::move(project.claims));
  wait.revive();
  UpWait progress(database, wait, project.plan, order.toTheEnd);
  bool inTime = true;
  if (follows) {
    wait.watcher().watchStore();
    remark(UpReport(database, project.plan, order).table(false));
    inTime =
        followProject(database, wait, project.plan, deadline, order.toTheEnd ? &progress : nullptr);
  } else if (progress.look({}); !progress.awaited().empty()) {
    // Only now, since closing an inotify instance takes the kernel longer than all the rest.
    wait.watcher().watchStore();
    inTime = awaitProject(wait, progress, deadline);
  }
  const UpReport report(database, project.plan, order);
  if (!follows) printReport(report, json);
  for (const std::string& cause : report.causes()) warn(cause);
  if (!inTime) warn(follows ? "Timed out" : "Timed out, waiting for " + progress.awaited());
  flushOutput();
  try {
    wait.collect(report.ended());
  } catch (const StoreError& error) {
    warn(formatted("{}. The notifications stay pending", error.what()));
  }
  exitAtOnce(report.failed() ? 1 : inTime ? 0 : kTryLater);
}

const LinkedCommand kLinked(kManual, up);

}  // namespace
}  // namespace bg::up_command
