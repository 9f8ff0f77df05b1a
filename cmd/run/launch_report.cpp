#include "cmd/run/launch_report.hpp"

#include <unistd.h>

#include <csignal>

#include "cmd/cli/console.hpp"
#include "cmd/cli/entry.hpp"
#include "cmd/views/json.hpp"
#include "cmd/views/output_printer.hpp"
#include "cmd/views/task_text.hpp"
#include "cmd/views/typo_hints.hpp"
#include "cmd/views/wait_report.hpp"
#include "runtime/lookup/lookup.hpp"
#include "runtime/lookup/waiting_reason.hpp"
#include "runtime/process/boot_unit.hpp"
#include "runtime/process/user_manager.hpp"
#include "runtime/reading/output_reader.hpp"
#include "runtime/wait/exit_code.hpp"
#include "runtime/wait/follow_output.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/model/schedule.hpp"
#include "store/tables/notifications.hpp"
#include "store/tables/scripted_list.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

/// A script expects its own task to hold its key, so only a `watched` launch is told of that.
void warnIfNothingStarted(const Launch& launch, const LaunchRequest& request, bool watched) {
  if (launch.instead == Launch::Instead::KeyHolder) {
    const std::string whose = keyHolderText(settleAndLoad(*launch.database, launch.id), request);
    if (watched || !whose.empty())
      warn("That task has the key and is running. Nothing was started" + whose);
  } else if (launch.instead && watched) {
    warn("That task is running or has completed. Nothing was started");
  }
}

std::string completionText(const Task& task) {
  if (!task.notify) return "no notification; bg-wait " + task.id + " waits for it";
  if (!task.trigger) return "a notification waits in bg-inbox, and wakes nobody";
  if (task.hasHook) return "the --on-complete script runs";
  return "a notification goes to bg-inbox, and wakes bg-inbox --wait";
}

void warnIfNoItems(const Task& task, const Recipe& recipe) {
  if (recipe.listScript && task.status() != Status::Completed) return;
  if (task.itemsJson && ItemCounts::fromJson(*task.itemsJson).total == 0) {
    warn("There are no items, so the batch completes at once");
  }
}

std::string leasedPortText(const Task& task, const Recipe& recipe) {
  const int port = task.port.value_or(0);
  const int wish = recipe.port.value_or(port);
  if (wish == port || wish == Recipe::kAnyPort) return formatted("{}, in $PORT", port);
  return formatted("{}, in $PORT, since {} was taken", port, wish);
}

std::string scheduleLines(const Home& home, const Task& task, const Recipe& recipe) {
  const Schedule schedule(recipe);
  const int64_t first = recipe.at.value_or(task.createTime);
  const int64_t second = schedule.after(first, first).next;
  std::string lines = formatted("  every:      {}{}\n  runs:       {}, {}, {}, …\n",
                                visible(task.every.value_or("")),
                                recipe.timeZone ? ", in " + visible(*recipe.timeZone) : "",
                                first <= unixMillis() ? "now" : timeText(first), timeText(second),
                                timeText(schedule.after(second, second).next));
  if (!bootUnitRevives(home)) lines += "  at boot:    nothing revives it. Run: bg-setup boot\n";
  return lines;
}

void showReceipt(Database& database, const Task& task, const TaskIds& replaced) {
  const Recipe recipe = findRecipe(database, task.id).value_or(Recipe{});
  std::string receipt = formatted("  name:       {}\n", visible(task.name));
  if (!replaced.empty()) receipt += "  replaces:   " + joined(replaced, ", ") + '\n';
  if (task.port) receipt += "  port:       " + leasedPortText(task, recipe) + '\n';
  if (task.phase == Phase::Waiting) receipt += "  waiting:    " + waitingFor(database, task) + '\n';
  if (task.itemsJson) {
    const bool awaited = awaitsList(task, recipe);
    receipt += formatted(
        "  items:      {}, {} at a time\n",
        awaited ? "from its script" : std::to_string(ItemCounts::fromJson(*task.itemsJson).total),
        task.jobs.value_or(1));
  }
  if (task.durable) {
    receipt += managerEndsAtLogout() ? "  durable:    yes, but lingering is off, so your last "
                                       "logout interrupts it. Run: loginctl enable-linger\n"
                                     : "  durable:    yes\n";
  }
  if (hasFailureHook(database, task.id)) receipt += "  on failure: the --on-failure script runs\n";
  if (task.every) {
    receipt += scheduleLines(database.home(), task, recipe);
    if (task.notify && !recipe.notifyAsked)
      receipt += "  notifies:   only of a failure, and of the first success after one\n";
  } else if (task.notBefore) {
    receipt += "  not before: " + timeText(*task.notBefore) + '\n';
  }
  if (task.owner != "default") receipt += "  owner:      " + visible(task.owner) + '\n';
  remark(receipt + formatted("  output:     {}\n  at the end: {}\n", visible(task.outputPath),
                             completionText(task)));
}

void hintAtRemedy(const Task& task, const LaunchRequest& request) {
  const Recipe& recipe = request.recipe;
  const std::string& program = recipe.argv.front();
  const std::vector<std::string> arguments(recipe.argv.begin() + 1, recipe.argv.end());
  if (!task.outcome) return;
  if (task.outcome->reason == Reason::Dependency && request.rerunOf && !request.onlyAsFirstRerun) {
    warn(
        "A rerun keeps its dependencies. bg-resume also runs those that failed again. Or give it "
        "new ones with --after ID, or use --no-after");
  } else if (task.outcome->reason == Reason::StartFailed && task.outcome->exitCode == 127 &&
             program.find_first_of(" \t\n|&;<>=") != std::string::npos) {
    const std::string script = arguments.empty() ? program : program + ' ' + shellQuoted(arguments);
    warn("To run a shell command line, use: bg-run -c " + shellQuoted({script}));
  }
}

int announce(Launch& launch, const LaunchRequest& request, bool json) {
  const bool onTerminal = isatty(STDERR_FILENO) != 0;
  std::optional<Task> task;
  if (json || onTerminal || launch.endedAtOnce || request.recipe.batch)
    task = settleAndLoad(*launch.database, launch.id);
  try {
    printLine(json ? taskJsonText(*task) : launch.id);
    flushOutput();
  } catch (const SystemError& error) {
    throw Error(formatted("{}. The task was started, as {}", error.what(), launch.id));
  }
  if (launch.endedAtOnce && task->outcome && task->outcome->error) {
    warn(visible(*task->outcome->error));
    hintAtRemedy(*task, request);
    // A failed dependency is the task's outcome, whether it came before this launch or after.
    return task->outcome->reason == Reason::Dependency ? 0 : exitCodeFor(*task->outcome);
  }
  if (task) warnIfNoItems(*task, request.recipe);
  warnIfNothingStarted(launch, request, onTerminal);
  if (launch.instead == Launch::Instead::Successor) return 0;
  if (onTerminal) warnIfQueueIsNew(*launch.database, *task);
  if (onTerminal) showReceipt(*launch.database, *task, launch.replaced);
  return 0;
}

void detachOnInterrupt(const std::string& id) {
  static const std::string message = formatted(
      "\n{1}: Detached; {0} keeps running. Follow it with bg-logs -f {0}, or stop it with "
      "bg-kill {0}\n",
      id, program_invocation_short_name);
  std::signal(SIGINT, [](int) {
    writeFully(STDERR_FILENO, message);
    _exit(128 + SIGINT);
  });
}

/// Says whether every byte that was saved has been printed.
bool streamOutput(Launch& launch, Wait& wait, const Recipe& recipe) {
  Database& database = *launch.database;
  const Home& home = database.home();
  const Task task = wait.task(launch.id);
  if (!launch.hold && task.running()) launch.hold.emplace(home, launch.id);
  OutputPrinter mixed(home);
  StreamPrinter apart(home);
  OutputPrinter& printer = recipe.split || task.itemsJson ? apart : mixed;
  // A batch's output is written by its runner, which does not ring.
  const bool rings = launch.supervisor.descriptor() >= 0 && !task.itemsJson;
  followOutput(wait, {OutputReader(database, task, {})}, printer,
               {.supervisor = rings ? &launch.supervisor : nullptr,
                .hold = launch.hold ? &*launch.hold : nullptr});
  return !printer.metGapIn(launch.id);
}

int stayToTheEnd(Launch& launch, const LaunchRequest& request, bool json) {
  const Home& home = launch.database->home();
  home.follow();
  detachOnInterrupt(launch.id);
  remark(launch.id + '\n');
  warnIfNothingStarted(launch, request, true);
  Wait wait(*launch.database, {launch.id}, request.owner, std::move(launch.claims));
  if (request.mayWait() || request.recipe.durable || launch.instead) wait.revive();
  wait.watcher().watchReader();
  while (json && !wait.running().empty()) wait.step();
  bool whole = json || streamOutput(launch, wait, request.recipe);
  Task task = wait.task(launch.id);
  // Output past a cap has failed the task, whose own code says so.
  if (!json && task.outcome.value().reason != Reason::OutputCap) {
    countTruncation(home, task);
    whole = whole && task.output.unsaved == 0;
  }
  if (json) printLine(taskJsonText(task));
  warnIfNoItems(task, request.recipe);
  warnOfUnsavedOutput(task);
  if (!json) warnOfPartialList(task);
  if (!json) warnOfSeveralAttempts(task);
  const int code = reportWait(wait, {launch.id}, false);
  hintAtRemedy(task, request);
  return whole ? code : kOwnFailure;
}

}  // namespace

std::string keyHolderText(const Task& holder, const LaunchRequest& request) {
  const std::optional<std::string>& project = holder.origin.project;
  const bool near = !project || project == request.origin.value_or(Origin::here()).project;
  if (near && holder.owner == request.owner) return "";
  return ". The holder is " + whoseAndWhere(holder, request.owner);
}

LaunchReport::LaunchReport(CommandLine& line) {
  line.flag("-w, --wait", "Stream the output, and exit with the task's code. Ctrl-C detaches.",
            wait_)
      .common = true;
  line.flag("--json", "Print the task as JSON. With --wait, at its end and in place of its output.",
            json_);
}

int LaunchReport::give(Launch& launch, const LaunchRequest& request) const {
  return wait_ ? stayToTheEnd(launch, request, json_) : announce(launch, request, json_);
}

}  // namespace bg
