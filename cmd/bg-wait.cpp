#include "cmd/cli/console.hpp"
#include "cmd/cli/entry.hpp"
#include "cmd/cli/task_operands.hpp"
#include "cmd/cli/values.hpp"
#include "cmd/views/json.hpp"
#include "cmd/views/live_line.hpp"
#include "cmd/views/task_text.hpp"
#include "cmd/views/typo_hints.hpp"
#include "cmd/views/wait_report.hpp"
#include "runtime/lookup/lineage.hpp"
#include "runtime/lookup/lookup.hpp"
#include "runtime/lookup/owner.hpp"
#include "runtime/wait/follow_output.hpp"
#include "runtime/wait/line_match.hpp"
#include "store/base/error.hpp"
#include "store/base/text.hpp"
#include "store/tables/dependencies.hpp"
#include "store/tables/task_names.hpp"

namespace bg {
namespace {

constexpr Manual kManual{
    .name = "bg-wait",
    .summary = "wait for background tasks, and exit as they did",
    .usage = "[options] ID...\n[options] --all [--here] [--queue QUEUE]",
    .description =
        "Blocks until all the tasks have ended, and names each failure on stderr. The owner's own "
        "wait counts as delivery of the notification, unless the task has --on-complete. It "
        "revives the interrupted durable tasks that it waits on.",
    .examples = R"(bg-wait "$build" "$lint"
# Everything that this script started, also what has already failed.
export BG_OWNER=deploy-$$; bg-run make; bg-run make docs; bg-wait --all
# Until a server is ready.
bg-wait -t 30s --for-output 'listening on' "$server")",
    .exitStatus =
        "The first non-zero code, in the order given: the command's own; 128+n for a signal; 124 "
        "for its timeout; 143 if killed; 126 or 127 if it could not start; 1 for any other "
        "failure. "
        "75 if --timeout passed; 125 for bad usage or a failure of bg-wait.",
    .failureCode = kOwnFailure,
    .usageCode = kOwnFailure};

struct Settings {
  std::string owner;
  Instant deadline = kNever;
  bool all = false;  ///< The tasks were selected, not named.
  bool any = false;
  bool json = false;
};

void printTasks(Wait& wait, const TaskIds& ids) {
  TaskListPrinter list;
  for (const std::string& id : ids) list.add(wait.task(id));
  list.finish();
}

int reportTimeout(const Wait& wait) {
  const std::set<std::string>& running = wait.running();
  if (running.empty()) {
    warn("Timed out before all the output had been searched");
    return kTryLater;
  }
  warn(formatted("Timed out; {}{} still running", *running.begin(),
                 running.size() > 1 ? formatted(" and {} more", running.size() - 1) : ""));
  return kTryLater;
}

std::string liveText(Database& database, Wait& wait, const TaskIds& ids) {
  const auto first = std::find_if(
      ids.begin(), ids.end(), [&](const std::string& id) { return wait.running().contains(id); });
  const Task task = wait.task(*first);
  const std::string tally =
      ids.size() > 1 ? formatted("{}/{} ended  ", ids.size() - wait.running().size(), ids.size())
                     : "";
  return formatted("{}{} {}  {}  {}", tally, task.id, clipped(visible(task.name), 20),
                   stateText(task), detailText(database, task));
}

/// False if the deadline came first.
bool block(Database& database, Wait& wait, const TaskIds& ids, const Settings& settings) {
  LiveLine line;
  bool live = !wait.running().empty() && LiveLine::possible();
  try {
    if (live) wait.watcher().watchStore();
  } catch (const Error&) {
    live = false;  // Out of inotify instances, which the wait itself does not need.
  }
  for (bool timedOut = false;; timedOut = wait.step(settings.deadline).timedOut) {
    if (wait.running().empty() || (settings.any && wait.running().size() < ids.size())) return true;
    if (timedOut) return false;
    if (live) line.show(liveText(database, wait, ids));
  }
}

std::string firstToEnd(Wait& wait, const TaskIds& ids) {
  std::optional<Task> first;
  for (const std::string& id : ids) {
    if (wait.running().contains(id)) continue;
    Task task = wait.task(id);
    if (!first || task.endOrder < first->endOrder) first = std::move(task);
  }
  return first.value().id;
}

int waitForEnds(Database& database, TaskIds ids, const Settings& settings) {
  Wait wait(database, ids, settings.owner);
  wait.giveUpAt(settings.deadline);
  wait.revive();
  if (settings.json || settings.any) wait.watcher().watchReader();
  if (!block(database, wait, ids, settings)) {
    if (settings.json) printTasks(wait, ids);
    return reportTimeout(wait);
  }
  if (settings.any && !ids.empty()) {
    ids = {firstToEnd(wait, ids)};
    if (!settings.json) printLine(ids.front());
  }
  std::set<std::string> mended;
  for (const std::string& id : ids) {
    if (settings.all && completedOnRerun(database, wait.task(id))) mended.insert(id);
  }
  return reportWait(wait, ids, settings.json, mended);
}

int waitForOutput(Database& database, const TaskIds& ids, const std::string& expression,
                  const Settings& settings) {
  LineMatch match(expression, ids.size(), settings.any ? 1 : ids.size(), settings.deadline);
  std::list<OutputReader> readers;
  for (const std::string& id : ids) {
    readers.emplace_back(database, Task{.id = id}, OutputSelection{.asStored = true},
                         startOfSearch(database, id));
  }
  Wait wait(database, ids);
  wait.revive();
  wait.watcher().watchReader();
  const bool inTime = followOutput(wait, std::move(readers), match, {settings.deadline});
  if (settings.json) printTasks(wait, ids);
  if (!inTime || match.timedOut()) return reportTimeout(wait);
  if (match.succeeded()) {
    for (const std::string& id : settings.json ? TaskIds{} : ids) {
      if (match.lines().contains(id)) printLine(match.lines().at(id));
    }
    return 0;
  }
  for (const std::string& id : match.endedWithout()) {
    warn("No line matched before the end: " + outcomeLine(wait.task(id)));
  }
  return 1;
}

void hintAtBuffering(Database& database, const Task& task) {
  if (const std::string hint = bufferingHint(database, task); !hint.empty()) warn(hint);
}

int waitForReadiness(Database& database, const TaskIds& ids, const Settings& settings) {
  for (const std::string& id : ids) checkTellsReadiness(database, id);
  Wait wait(database, ids);
  wait.revive();
  wait.watcher().watchStore();
  TaskIds open = ids;
  std::optional<Task> ready;
  std::optional<Task> failed;
  for (bool timedOut = false;; timedOut = wait.step(settings.deadline).timedOut) {
    std::erase_if(open, [&](const std::string& id) {
      const Task task = wait.task(id);
      std::optional<Task>& first = task.ready() ? ready : failed;
      const bool decided = task.ready() || !task.running() || task.awaitsChange;
      if (decided && !first) first = task;
      return decided;
    });
    if (timedOut || open.empty() || (settings.any ? ready : failed)) break;
  }
  if (settings.json) printTasks(wait, ids);
  if (settings.any && ready) {
    if (!settings.json) printLine(ready->id);
    return 0;
  }
  if (failed && (open.empty() || !settings.any)) {
    warn(failed->running() ? formatted("{} is not ready, and waits for {}", failed->id,
                                       detailText(database, *failed))
                           : "It has ended, and is not ready: " + outcomeLine(*failed));
    if (!failed->running()) hintAtBuffering(database, *failed);
    return 1;
  }
  if (open.empty()) return 0;
  warn(formatted("Timed out; {} is not ready", open.front()));
  hintAtBuffering(database, wait.task(open.front()));
  return kTryLater;
}

/// Adds what bg-up has running for others. What has ended is for its own owner to collect.
void addSharedTasks(Database& database, const TaskFilter& filter, TaskIds& ids) {
  if (!filter.owner || !filter.place) return;
  const std::set<std::string> own(ids.begin(), ids.end());
  for (std::string& id : runningOwnOrShared(database, *filter.owner, *filter.place, filter.queue)) {
    if (!own.contains(id)) ids.push_back(std::move(id));
  }
}

int wait(CommandLine& line) {
  bool readiness = false;
  Settings settings;
  bool& all = settings.all;
  std::optional<std::string> queue;
  std::optional<std::string> place;
  std::optional<std::string> owner;
  std::optional<std::string> expression;
  line.flag("-a, --all", "Your tasks, running or finished, that no wait of yours has collected.",
            all);
  line.option("-q, --queue QUEUE", "As --all, but only this queue's.", queue, parseName);
  declareHere(line, place,
              "As --all, but only this project's, and with all that bg-up has running.");
  line.flag("--any", "Return when the first has ended, and print its ID.", settings.any);
  line.option("-t, --timeout DUR", "Give up after this long. The tasks go on.", settings.deadline,
              [](std::string_view text) { return now() + parseDuration(text); });
  line.option("--for-output REGEX",
              "Wait for a line that matches, in past or new output, and print it. POSIX extended. "
              "Exits 1 if the task ends first.",
              expression);
  line.flag("--ready", "Wait until the tasks are ready. Exits 1 if one ends first.", readiness);
  line.option("--owner OWNER", "Wait as this owner.", owner, parseName);
  line.flag("--json", "Print {\"tasks\": [...]} at the end.", settings.json);
  const std::vector<std::string> texts = line.parse();
  line.refuseTogether({"ready", "for-output"});
  line.refuseTogether({"ready", "all"});
  line.refuseTogether({"ready", "queue"});
  line.refuseTogether({"ready", "here"});
  all = all || queue || place;
  if (all && !texts.empty())
    throw UsageError("Give task IDs, or --all, --here or --queue, not both");
  if (!all && texts.empty()) throw UsageError("Task ID is required");
  settings.owner = currentOwner(owner);

  Database database(Home::locate());
  database.home().follow();
  warnIfUnknown(database, queue);
  if (all) warnIfOwnerUnknown(database, owner);
  TaskIds ids = all ? uncollectedIds(database, settings.owner, queue, place)
                    : resolveIds(database, texts, settings.owner, Intent::Wait);
  if ((queue || place) && !owner) {
    const TaskFilter filter{.owner = settings.owner, .queue = queue, .place = place};
    addSharedTasks(database, filter, ids);
    warnOfOthers(database, "waiting for", filter, ids);
  }
  if (all) std::erase(ids, enclosingTaskId());
  if (expression && ids.empty()) {
    warn("No line can match: there is no task to wait for");
    return 1;
  }
  if (readiness) exitAtOnce(waitForReadiness(database, ids, settings));
  exitAtOnce(expression ? waitForOutput(database, ids, *expression, settings)
                        : waitForEnds(database, ids, settings));
}

}  // namespace
}  // namespace bg

int main(int argc, char** argv) {
  return bg::runCommand(bg::kManual, argc, argv, bg::wait);
}
