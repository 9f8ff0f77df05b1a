#include "cmd/cli/console.hpp"
#include "cmd/cli/entry.hpp"
#include "cmd/cli/values.hpp"
#include "cmd/views/interleaved_printer.hpp"
#include "cmd/views/json.hpp"
#include "cmd/views/json_logs.hpp"
#include "cmd/views/output_filters.hpp"
#include "cmd/views/output_printer.hpp"
#include "runtime/control/visit.hpp"
#include "runtime/output/excerpt.hpp"
#include "runtime/tasks/lookup.hpp"
#include "runtime/tasks/owner.hpp"
#include "runtime/wait/selected_output.hpp"
#include "store/base/error.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

constexpr Manual kManual{
    .name = "bg-logs",
    .summary = "print a background task's output",
    .usage = "[options] [ID...]",
    .description =
        "Prints the output byte for byte. The output of several tasks comes in whole lines, each "
        "after its task's ID or name. When something is left out, stderr says so.\n"
        "Offsets count from the task's first byte, also after old output has been dropped.\n"
        "A batch's output comes an item at a time, in input order.",
    .examples = R"(bg-logs last
bg-logs -f -n 20 b1a2
bg-logs --timestamps --since 10m b1a2
# Only what is new since an earlier read, which gave this nextOffset.
bg-logs --json --offset 4096 b1a2)"};

void printExcerpt(const Home& home, const OutputFile& output, const Task& task,
                  const ExcerptRequest& request, OutputSink& printer) {
  const Excerpt excerpt = selectExcerpt(output, request);
  if (excerpt.missing > 0) printer.skipped(task.id, excerpt.missing);
  streamTimed(home, task.id, output, {excerpt.from, excerpt.to}, printer,
              [&](std::string_view bytes) {
                printer.write(task.id, bytes);
                return true;
              });
  printer.ended(task.id);
  if (excerpt.cut) {
    warn(formatted("Truncated: bytes {} to {} of {}. The full output is in {}", excerpt.from,
                   excerpt.to, output.end(), visible(task.outputPath)));
  }
}

void follow(Database& database, const TaskIds& ids, const ExcerptRequest& request,
            const OutputSelection& selection, OutputSink& printer) {
  std::map<std::string, int64_t> offsets;
  for (const std::string& id : ids) {
    OutputFile output = OutputFile::require(database.home(), id);
    output.narrow(selection.rangeIn(output, database.home(), id));
    const bool limited = request.lines || request.maxBytes;
    offsets[id] = limited ? selectExcerpt(output, request).from
                          : std::max(request.offset.value_or(0), output.range().from);
    if (offsets[id] >= output.range().to) return;
  }
  AttemptFilter oneAttempt(printer, selection.attempt.value_or(0));
  Wait wait(database, ids);
  wait.watcher().watchReader();
  followOutput(database.home(), wait, offsets, selection.attempt ? oneAttempt : printer);
  for (const std::string& id : ids) warnOfUnsavedOutput(wait.task(id));
}

int printScreen(Database& database, const TaskIds& ids, const CommandLine& line) {
  const auto harmless = std::ranges::count_if(std::array{"screen", "json", "owner", "plain"},
                                              [&](const char* name) { return line.given(name); });
  if (ids.size() > 1 || line.optionCount() > static_cast<size_t>(harmless)) {
    throw UsageError(
        "--screen prints the whole screen of one task, once. It goes only with --json");
  }
  const Task task = lookUp(database, ids.front());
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
  line.option("--attempt N", "Only what this attempt printed.", selection.attempt,
              [](std::string_view text) { return parseInteger(text, 1); });
  line.flag("--timestamps", "Start each line with the time it came. Needs bg-run --timestamps.",
            selection.timed);
  line.option("--since TIME", "Only lines from this time on, such as 10m or a date. Likewise.",
              selection.since, parseSince);
  line.flag("--json", "Print the text, 50 KiB by default, with the task and nextOffset.", json);
  line.option("--owner OWNER", "Whose newest task 'last' is.", owner, parseName);
  std::vector<std::string> texts = line.parse();
  line.refuseTogether({"stdout", "stderr"});
  line.refuseTogether({"follow", "json"});
  line.refuseTogether({"follow", "head"});
  if (following && request.offset && request.maxBytes) {
    throw UsageError("--follow goes on to the end, so give --offset or --max-bytes, not both");
  }
  if (texts.empty()) texts.emplace_back("last");

  Database database(Home::locate());
  database.home().follow();
  const TaskIds ids = resolveIds(database, texts, currentOwner(owner));
  std::vector<Task> tasks;
  for (const std::string& id : ids) {
    tasks.push_back(lookUp(database, id));
    if (tasks.back().dormant()) warn(id + " was interrupted, and waits. Run bg-resume");
  }
  if (line.given("screen")) return printScreen(database, ids, line);
  OutputPrinter single(database.home());
  InterleavedPrinter several(database.home(), tasks, texts);
  const OutputFilters filters(ids.size() > 1 ? several : single, request.plain, selection.timed);
  OutputSink& printer = filters.first();
  const bool whole = !request.lines && !request.maxBytes && !request.offset;
  if (following) {
    const Task& task = tasks.front();
    const bool selects = selection.item || selection.stream || selection.tagged;
    if (selects && (ids.size() > 1 || !whole)) {
      throw UsageError(
          "With --follow, a stream or an item is read from its start, and of one task");
    }
    if (selection.attempt && ids.size() > 1) {
      throw UsageError("With --follow, --attempt is for one task");
    }
    for (const Task& each : tasks) checkSelection(database, each, selection);
    if (ids.size() > 1 || !whole || !selection.rearranges(task)) {
      follow(database, ids, request, selection, printer);
      return 0;
    }
    Wait wait(database, ids);
    wait.watcher().watchReader();
    followSelected(database, wait, task, selection, printer);
    warnOfUnsavedOutput(wait.task(task.id));
    return 0;
  }
  int code = 0;
  for (const std::string& id : ids) {
    const Task task = lookUp(database, id);
    try {
      checkSelection(database, task, selection);
      if (selection.timed && selection.rearranges(task) && (json || !whole)) {
        throw Error("--timestamps reads a batch or a stream whole: without --json or a limit");
      }
      if (json) {
        printLogsJson(database.home(), openSelected(database, task, selection), task, request,
                      selection.timed);
      } else if (whole && selection.rearranges(task)) {
        SelectedOutput(database, task, selection).read(printer, true);
        printer.ended(id);
      } else {
        printExcerpt(database.home(), openSelected(database, task, selection), task, request,
                     printer);
      }
    } catch (const Error& error) {
      warn(error.what());  // As cat does, go on to the others.
      code = 1;
    }
    warnOfUnsavedOutput(task);
  }
  return code;
}

}  // namespace
}  // namespace bg

int main(int argc, char** argv) {
  return bg::runCommand(bg::kManual, argc, argv, bg::logs);
}
