
#include <algorithm>

#include "cmd/cli/console.hpp"
#include "cmd/cli/entry.hpp"
#include "cmd/cli/task_operands.hpp"
#include "cmd/cli/values.hpp"
#include "cmd/views/interleaved_printer.hpp"
#include "cmd/views/json.hpp"
#include "cmd/views/json_logs.hpp"
#include "cmd/views/output_filters.hpp"
#include "cmd/views/output_printer.hpp"
#include "runtime/lookup/lineage.hpp"
#include "runtime/lookup/listing.hpp"
#include "runtime/lookup/lookup.hpp"
#include "runtime/lookup/owner.hpp"
#include "runtime/output/excerpt.hpp"
#include "runtime/reading/selected_output.hpp"
#include "runtime/terminal/client.hpp"
#include "runtime/wait/follow_output.hpp"
#include "store/base/error.hpp"
#include "store/base/text.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

constexpr Manual kManual{
    .name = "bg-logs",
    .summary = "print a background task's output",
    .usage = "[options] [ID...]\n[options] --here",
    .description =
        "Prints the output byte for byte. The output of several tasks comes in whole lines, each "
        "after its task's ID or name. When something is left out, stderr says so.\n"
        "Offsets count from the task's first byte, also after old output has been dropped.\n"
        "A batch's output comes an item at a time, in input order.",
    .examples = R"(bg-logs last
bg-logs -f -n 20 b1a2
bg-logs --timestamps --since 10m b1a2
# Only what is new since an earlier read, which gave this nextOffset.
bg-logs --json --offset 4096 b1a2)",
    .exitStatus =
        "0 on success, 2 for bad usage, 1 on failure or if some of what was asked for is gone. "
        "Output that --rotate has dropped is no failure."};

using Reach = OutputReader::Reach;

/// One run of the command over some tasks. Each method says whether all that was asked for came.
class LogPrinter {
 public:
  LogPrinter(Database& database, const ExcerptRequest& request, OutputSelection selection,
             OutputPrinter& printer)
      : database_(database),
        request_(request),
        selection_(std::move(selection)),
        printer_(printer),
        filters_(printer, request.plain, selection_.timed) {}

  bool follow(const std::vector<Task>& tasks) {
    TaskIds ids;
    std::list<OutputReader> readers;
    for (const Task& task : tasks) {
      checkSelection(database_, task, selection_);
      const bool limited = request_.lines || request_.maxBytes;
      const Excerpt start = limited
                                ? selectExcerpt(openSelected(database_, task, selection_), request_)
                                : Excerpt{.from = request_.offset.value_or(0)};
      readers.emplace_back(database_, task, selection_, start.from - start.missing);
      ids.push_back(task.id);
    }
    Wait wait(database_, ids);
    wait.watcher().watchReader();
    followOutput(wait, std::move(readers), filters_.first());
    return std::ranges::count_if(ids, [&](const std::string& id) {
             return !wasWhole(measured(wait.task(id)), {});
           }) == 0;
  }

  bool print(const Task& found, bool json) {
    const Task task = measured(found);
    checkSelection(database_, task, selection_);
    const bool whole = !json && !request_.lines && !request_.maxBytes && !request_.offset;
    if (whole) {
      OutputReader(database_, task, selection_).read(filters_.first(), Reach::All);
      filters_.first().ended(task.id);
      return wasWhole(task, {});
    }
    if (selection_.timed && selection_.rearranges(task)) {
      throw Error("--timestamps reads a batch or a stream whole: without --json or a limit");
    }
    // A look at one item shows its present attempt, unless a later read may go on from its offset.
    const bool glance = selection_.item && !json && !request_.offset;
    const OutputFile output =
        openSelected(database_, task, selection_, glance ? Reach::All : Reach::Settled);
    return wasWhole(task,
                    json ? printLogsJson(database_.home(), output, task, request_, selection_.timed)
                         : printExcerpt(output, task));
  }

 private:
  [[nodiscard]] Task measured(Task task) const {
    countTruncation(database_.home(), task);
    return task;
  }

  Excerpt printExcerpt(const OutputFile& output, const Task& task) {
    OutputSink& sink = filters_.first();
    const Excerpt excerpt = selectExcerpt(output, request_);
    if (excerpt.missing > 0) sink.skipped(task.id, excerpt.missing);
    streamTimed(database_.home(), task.id, output, {excerpt.from, excerpt.to}, sink,
                [&](std::string_view bytes) {
                  sink.write(task.id, bytes);
                  return true;
                });
    sink.ended(task.id);
    if (excerpt.cut) {
      warn(formatted("Truncated: bytes {} to {} of {}. The log is {}", excerpt.from, excerpt.to,
                     output.end(), visible(task.outputPath)));
    }
    return excerpt;
  }

  bool wasWhole(const Task& task, const Excerpt& excerpt) {
    bool whole = unsavedIn(excerpt, task) == 0;
    warnOfUnsavedOutput(task);
    if (!selection_.joined && !selection_.item) warnOfPartialList(task);
    if (!selection_.attempt) warnOfSeveralAttempts(task);
    for (const std::string& id : selection_.joined ? selection_.joined->ids : TaskIds{}) {
      if (id == task.id) continue;
      const Task earlier = measured(settleAndLoad(database_, id));
      warnOfUnsavedOutput(earlier);
      whole = whole && earlier.output.unsaved == 0;
    }
    if (excerpt.missing == 0 && !printer_.metGapIn(task.id)) return whole;
    return whole && findRecipe(database_, task.id).value_or(Recipe{}).rotatesByChoice();
  }

  Database& database_;
  ExcerptRequest request_;
  OutputSelection selection_;
  OutputPrinter& printer_;
  OutputFilters filters_;
};

/// Oldest first.
std::vector<Task> tasksIn(Database& database, TaskFilter filter, bool onlyRunning) {
  if (onlyRunning) filter.statuses = {Status::Running};
  std::vector<Task> tasks;
  forEachMatch(database, filter, [&](const Task& task) {
    if (task.id != enclosingTaskId()) tasks.push_back(task);
    return true;
  });
  if (tasks.empty())
    throw Error(onlyRunning ? "No task is running here" : "No task was launched from here");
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

int logs(CommandLine& line) {
  ExcerptRequest request;
  OutputSelection selection;
  bool following = false;
  bool json = false;
  std::optional<std::string> owner;
  line.option("-n, --tail LINES", "Only the last LINES lines.", request.lines,
              [](std::string_view text) { return parseInteger(text, 0); });
  line.option("--max-bytes SIZE", "At most SIZE, from the end unless --head or --offset is given.",
              request.maxBytes, parseSize);
  line.flag("--head", "Count --tail and --max-bytes from the start.", request.head);
  line.option("--offset BYTES", "Start at this byte.", request.offset, parseSize);
  line.flag("-f, --follow", "Go on printing until the tasks end.", following);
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
  line.option("--since TIME", "Only lines from this time on, such as 10m or a date. Likewise.",
              selection.since, parseSince);
  line.flag("--json", "Print the text, 50 KiB by default, with the task and nextOffset.", json);
  bool joining = false;
  line.flag("--joined", "Each item of a batch from the newest rerun or resumption that ran it.",
            joining);
  std::optional<std::string> place;
  declareHere(line, place, "This project's tasks; with --follow, those that are running.");
  line.option("--owner OWNER", "Whose tasks 'last', a name or --here mean.", owner, parseName);
  std::vector<std::string> texts = line.parse();
  line.refuseTogether({"stdout", "stderr"});
  line.refuseTogether({"follow", "json"});
  line.refuseTogether({"follow", "head"});
  if (following && request.offset && request.maxBytes) {
    throw UsageError("--follow goes on to the end, so give --offset or --max-bytes, not both");
  }
  if (place && !texts.empty()) throw UsageError("Give task IDs or --here, not both");
  if (texts.empty() && !place) texts.emplace_back("last");

  Database database(Home::locate());
  database.home().follow();
  const TaskIds ids = resolveIds(database, texts, currentOwner(owner));
  if (line.given("screen")) return printScreen(database, ids, line);
  std::vector<Task> tasks =
      place ? tasksIn(database, {.owner = owner, .place = place}, following) : std::vector<Task>{};
  for (const std::string& id : ids) tasks.push_back(settleAndLoad(database, id));
  if (joining) {
    if (tasks.size() > 1) throw UsageError("--joined takes one batch");
    tasks = {settleAndLoad(
        database, selection.joined.emplace(joinedBatches(database, tasks.front())).ids.back())};
  }
  for (const Task& task : tasks) {
    if (task.dormant()) warn(task.id + " was interrupted, and waits. Run bg-resume");
  }

  OutputPrinter single(database.home());
  InterleavedPrinter several(database.home(), tasks, texts);
  LogPrinter printer(database, request, selection, tasks.size() > 1 || place ? several : single);
  if (following) return printer.follow(tasks) ? 0 : 1;
  int code = 0;
  for (const Task& task : tasks) {
    try {
      if (!printer.print(settleAndLoad(database, task.id), json)) code = 1;
    } catch (const Error& error) {
      warn(error.what());  // As cat does, go on to the others.
      code = 1;
    }
  }
  return code;
}

}  // namespace
}  // namespace bg

int main(int argc, char** argv) {
  return bg::runCommand(bg::kManual, argc, argv, bg::logs);
}
