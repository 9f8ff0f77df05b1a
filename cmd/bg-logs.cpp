#include <algorithm>

#include "cmd/cli/console.hpp"
#include "cmd/cli/entry.hpp"
#include "cmd/cli/task_operands.hpp"
#include "cmd/cli/values.hpp"
#include "cmd/views/interleaved_printer.hpp"
#include "cmd/views/json.hpp"
#include "cmd/views/log_printer.hpp"
#include "cmd/views/output_printer.hpp"
#include "runtime/lookup/lineage.hpp"
#include "runtime/lookup/listing.hpp"
#include "runtime/lookup/lookup.hpp"
#include "runtime/lookup/owner.hpp"
#include "runtime/lookup/schedule_runs.hpp"
#include "runtime/output/excerpt.hpp"
#include "runtime/terminal/client.hpp"
#include "store/base/error.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

constexpr Manual kManual{
    .name = "bg-logs",
    .summary = "print a background task's output",
    .usage = "[options] [ID...]\n[options] --here | --all | --status STATUS",
    .description =
        "Prints the output byte for byte. The output of several tasks comes in whole lines, each "
        "after its task's ID or name. When something is left out, stderr says so.\n"
        "Offsets count from the task's first byte, also after old output has been dropped.\n"
        "A batch's output comes an item at a time, in input order.",
    .examples = R"(bg-logs last
bg-logs -f -n 20 b1a2
bg-logs --timestamps --since 10m b1a2
bg-logs --errors b1a2
bg-logs --grep 'error:' -C 2 --here --since yesterday
# Only what is new since an earlier read, which gave this nextOffset.
bg-logs --json --offset 4096 b1a2)",
    .exitStatus =
        "0 on success, 2 for bad usage, 1 on failure, if --grep finds nothing, or if some of what "
        "was asked for is gone. "
        "Output that --rotate has dropped is no failure."};

/// Oldest first.
std::vector<Task> tasksIn(Database& database, TaskFilter filter, bool onlyRunning) {
  if (onlyRunning) filter.statuses = {Status::Running};
  std::vector<Task> tasks;
  forEachMatch(database, filter, [&](const Task& task) {
    if (task.id != enclosingTaskId()) tasks.push_back(task);
    return true;
  });
  if (tasks.empty() && filter.place && !filter.since && (onlyRunning || filter.statuses.empty())) {
    throw Error(onlyRunning ? "No task is running here" : "No task was launched from here");
  }
  if (tasks.empty()) throw Error(onlyRunning ? "No such task is running" : "No task matches");
  std::ranges::reverse(tasks);
  return tasks;
}

int printScreen(Database& database, const TaskIds& ids, const CommandLine& line) {
  const auto harmless = std::ranges::count_if(std::array{"screen", "json", "owner", "plain"},
                                              [&](const char* name) { return line.given(name); });
  if (ids.size() != 1 || line.optionCount() > static_cast<size_t>(harmless)) {
    throw UsageError(
        "--screen prints the whole screen of one task, once. It goes only with --json");
  }
  const Task task = settleAndLoad(database, ids.front());
  const std::string text = screenText(database, task);
  print(line.given("json") ? screenJsonText(task, text) + '\n' : text);
  return 0;
}

struct Settings {
  ExcerptRequest request;
  OutputSelection selection;
  SearchRequest search;
  TaskFilter filter;
  bool following = false;
  bool json = false;
};

void declareReading(CommandLine& line, Settings& settings) {
  ExcerptRequest& request = settings.request;
  OutputSelection& selection = settings.selection;
  line.option("-n, --tail LINES", "Only the last LINES lines.", request.lines,
              [](std::string_view text) { return parseInteger(text, 0); });
  line.option("--max-bytes SIZE", "At most SIZE, from the end unless --head or --offset is given.",
              request.maxBytes, parseSize);
  line.flag("--head", "Count --tail and --max-bytes from the start.", request.head);
  line.option("--offset BYTES", "Start at this byte.", request.offset, parseSize);
  line.flag("-f, --follow", "Go on printing until the tasks end.", settings.following);
  line.flag("--plain", "As a terminal would have left each line: no redraws, no escape codes.",
            request.plain);
  line.add("--screen", "What the terminal of a bg-run -i --pty task shows, as text.",
           [](const std::string&) {});
  line.add("--stdout", "Only stdout, of a batch or a --split task.",
           [&](const std::string&) { selection.stream = Stream::Out; });
  line.add("--stderr", "Only stderr, likewise.",
           [&](const std::string&) { selection.stream = Stream::Err; });
  line.option("--item N", "Only this item of a batch.", selection.item,
              [](std::string_view text) { return parseInteger(text, 1); });
  line.flag("--tag", "Start each line of a batch with its item and a tab.", selection.tagged);
  line.option("--attempt N", "Only what this attempt printed. Of an item, by default its last.",
              selection.attempt, [](std::string_view text) { return parseInteger(text, 1); });
  line.flag("--timestamps", "Start each line with the time it came. Needs bg-run --timestamps.",
            selection.timed);
  line.option("--since TIME",
              "Only lines from this time on, such as 10m or a date. Likewise. In a search without "
              "IDs, it selects the tasks that had not ended by then.",
              selection.since, parseSince);
  line.flag("--json", "Print the text, 50 KiB by default, with the task and nextOffset.",
            settings.json);
  line.add("--joined", "Each item of a batch from the newest rerun or resumption that ran it.",
           [](const std::string&) {});
}

void declareSearching(CommandLine& line, SearchRequest& search) {
  line.beginGroup("Searching");
  line.add("--grep REGEX", "Only the matching lines, as plain text, with their numbers.",
           [&search, first = true](const std::string& text) mutable {
             search.expression = std::exchange(first, false)
                                     ? text
                                     : formatted("(?:{})|(?:{})", search.expression, text);
           })
      .repeats = true;
  line.option(
      "-C, --context LINES", "With --grep, this many lines around each match.", search.context,
      [](std::string_view text) { return parseInteger(text, 0, SearchRequest::kMostContext); });
  line.flag("-i, --ignore-case", "With --grep, take capital and small letters alike.",
            search.ignoresCase);
  line.add("--errors",
           "The lines that most likely say why it failed, then the last ones, in 2 KiB.",
           [](const std::string&) {});
}

void declareTasks(CommandLine& line, TaskFilter& filter) {
  line.beginGroup("Which tasks");
  declareHere(line, filter.place, "This project's tasks; with --follow, those that are running.");
  line.add("-a, --all", "Every task, likewise.", [](const std::string&) {});
  line.add("-s, --status STATUS", "The running, completed, failed or killed tasks.",
           [&](const std::string& text) {
             std::ranges::copy(parseStatuses(text), std::back_inserter(filter.statuses));
           })
      .repeats = true;
  line.option("--owner OWNER", "Whose tasks 'last', a name or a selection mean.", filter.owner,
              parseName);
}

void refuseConflicts(const CommandLine& line, const Settings& settings, bool hasOperands) {
  line.refuseTogether({"stdout", "stderr"});
  for (const std::string_view name : {"head", "status"}) line.refuseTogether({"follow", name});
  if (!line.given("grep")) line.refuseTogether({"follow", "json"});
  if (settings.following && settings.request.offset && settings.request.maxBytes) {
    throw UsageError("--follow goes on to the end, so give --offset or --max-bytes, not both");
  }
  for (const std::string_view name : {"here", "all", "status"}) {
    if (hasOperands && line.given(name))
      throw UsageError(formatted("Give task IDs or --{}, not both", name));
  }
  for (const std::string_view name : {"context", "ignore-case"}) {
    if (line.given(name) && !line.given("grep"))
      throw UsageError(formatted("--{} needs --grep", name));
  }
  for (const std::string_view name :
       {"grep", "follow", "tail", "head", "max-bytes", "offset", "tag", "timestamps", "screen"}) {
    line.refuseTogether({"errors", name});
  }
  line.refuseTogether({"grep", "screen"});
}

/// As cat does, it goes on after a task that cannot be read. False if one was not whole.
bool printEach(Database& database, const std::vector<Task>& tasks,
               const std::function<bool(const Task&)>& printOne) {
  bool whole = true;
  for (const Task& task : tasks) {
    try {
      whole = printOne(settleAndLoad(database, task.id)) && whole;
    } catch (const Error& error) {
      warn(error.what());
      whole = false;
    }
  }
  return whole;
}

int logs(CommandLine& line) {
  Settings settings;
  declareReading(line, settings);
  declareSearching(line, settings.search);
  declareTasks(line, settings.filter);
  std::vector<std::string> texts = line.parse();
  refuseConflicts(line, settings, !texts.empty());
  OutputSelection& selection = settings.selection;
  const bool searches = line.given("grep") || line.given("errors");
  if (searches && texts.empty()) settings.filter.since = selection.since;
  const bool selects =
      line.given("here") || line.given("all") || line.given("status") || settings.filter.since;
  if (texts.empty() && !selects) texts.emplace_back("last");

  Database database(Home::locate());
  database.home().follow();
  TaskIds ids = resolveIds(database, texts, currentOwner(settings.filter.owner));
  for (std::string& id : ids) {
    if (!settings.following && std::ranges::count(texts, id) == 0)
      id = lastStartedRun(database, id);
  }
  if (line.given("screen")) return printScreen(database, ids, line);
  std::vector<Task> tasks =
      selects ? tasksIn(database, settings.filter, settings.following) : std::vector<Task>{};
  for (const std::string& id : ids) tasks.push_back(settleAndLoad(database, id));
  if (line.given("joined")) {
    if (tasks.size() > 1) throw UsageError("--joined takes one batch");
    tasks = {settleAndLoad(
        database, selection.joined.emplace(joinedBatches(database, tasks.front())).ids.back())};
  }
  for (const Task& task : tasks) {
    if (task.dormant()) warn(task.id + " was interrupted, and waits. Run bg-resume");
  }

  OutputPrinter single(database.home());
  InterleavedPrinter several(database.home(), tasks, texts);
  OutputPrinter& sink = (tasks.size() > 1 || selects) && !settings.json ? several : single;
  LogPrinter printer(database, settings.request, selection, settings.filter.since.has_value(),
                     sink);
  if (line.given("grep")) {
    MatchPrinter matches(settings.search, selection, settings.json, sink);
    const bool whole = settings.following ? printer.followMatches(tasks, matches)
                                          : printEach(database, tasks, [&](const Task& task) {
                                              return printer.printMatches(task, matches);
                                            });
    return whole && matches.matchCount() > 0 ? 0 : 1;
  }
  if (settings.following) return printer.follow(tasks) ? 0 : 1;
  const bool whole = printEach(database, tasks, [&](const Task& task) {
    return searches ? printer.printErrors(task, settings.json) : printer.print(task, settings.json);
  });
  return whole ? 0 : 1;
}

}  // namespace
}  // namespace bg

int main(int argc, char** argv) {
  return bg::runCommand(bg::kManual, argc, argv, bg::logs);
}
