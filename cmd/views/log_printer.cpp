#include "cmd/views/log_printer.hpp"

#include <nlohmann/json.hpp>

#include "cmd/cli/console.hpp"
#include "cmd/views/json.hpp"
#include "cmd/views/json_logs.hpp"
#include "runtime/lookup/lookup.hpp"
#include "runtime/reading/error_lines.hpp"
#include "runtime/reading/selected_output.hpp"
#include "runtime/wait/follow_output.hpp"
#include "store/base/error.hpp"
#include "store/base/text.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {

using Reach = OutputReader::Reach;

bool LogPrinter::follow(const std::vector<Task>& tasks) {
  std::list<OutputReader> readers;
  for (const Task& task : tasks) {
    checkSelection(database_, task, selection_);
    const bool limited = request_.lines || request_.maxBytes;
    const Excerpt start = limited
                              ? selectExcerpt(openSelected(database_, task, selection_), request_)
                              : Excerpt{.from = request_.offset.value_or(0)};
    readers.emplace_back(database_, task, selection_, start.from - start.missing);
  }
  return followAll(std::move(readers), filters_.first());
}

bool LogPrinter::followMatches(const std::vector<Task>& tasks, MatchPrinter& matches) {
  std::list<OutputReader> readers;
  for (const Task& task : tasks) {
    readers.push_back(matches.open(database_, task, checkedSelection(task), request_, true));
  }
  return followAll(std::move(readers), matches);
}

bool LogPrinter::followAll(std::list<OutputReader> readers, OutputSink& sink) {
  TaskIds ids;
  for (const OutputReader& reader : readers) ids.push_back(reader.id());
  Wait wait(database_, ids);
  wait.watcher().watchReader();
  followOutput(wait, std::move(readers), sink);
  return std::ranges::count_if(ids, [&](const std::string& id) {
           return !wasWhole(measured(wait.task(id)), {});
         }) == 0;
}

bool LogPrinter::print(const Task& found, bool json) {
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

bool LogPrinter::printMatches(const Task& found, MatchPrinter& matches) {
  const Task task = measured(found);
  matches.search(database_, task, checkedSelection(task), request_);
  return wasWhole(task, {});
}

bool LogPrinter::printErrors(const Task& found, bool json) {
  const Task task = measured(found);
  OutputSelection selection = checkedSelection(task);
  std::string text;
  const auto add = [&](const std::string& label, size_t sharers) {
    const ErrorLines errors = errorLines(database_, task, selection,
                                         {.bytes = kErrorBytes / sharers,
                                          .lastLines = kErrorLastLines / sharers,
                                          .indent = label.size()});
    if (errors.missing > 0) printer_.skipped(task.id, errors.missing);
    for (const std::string& line : errors.lines) text.append(label).append(line).append("\n");
  };
  const std::vector<Item> failed =
      selection.item ? std::vector<Item>{} : firstFailedItems(database_, task, selection);
  if (failed.empty()) add("", 1);
  for (const Item& item : failed) {
    selection.item = item.number;
    add(formatted("[item {}] ", item.number), failed.size());
  }
  if (json) {
    printLine(jsonText({{"task", snapshotOf(task)}, {"text", text}}));
  } else {
    printer_.write(task.id, text);
  }
  if (failed.size() == kMostQuotedItems) {
    warn(
        formatted("These are the first failed items of {0}. For a list, use bg-status --items {0} "
                  "--status failed",
                  task.id));
  }
  return wasSaved(task, {});
}

OutputSelection LogPrinter::checkedSelection(const Task& task) const {
  OutputSelection selection = selection_;
  if (sinceIfKnown_ && !findRecipe(database_, task.id).value_or(Recipe{}).timestamps)
    selection.since.reset();
  checkSelection(database_, task, selection);
  return selection;
}

Task LogPrinter::measured(Task task) const {
  countTruncation(database_.home(), task);
  return task;
}

Excerpt LogPrinter::printExcerpt(const OutputFile& output, const Task& task) {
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

bool LogPrinter::wasWhole(const Task& task, const Excerpt& excerpt) {
  const bool whole = wasSaved(task, excerpt);
  if (!selection_.joined && !selection_.item) warnOfPartialList(task);
  if (!selection_.attempt) warnOfSeveralAttempts(task);
  return whole;
}

bool LogPrinter::wasSaved(const Task& task, const Excerpt& excerpt) {
  bool whole = unsavedIn(excerpt, task) == 0;
  warnOfUnsavedOutput(task);
  for (const std::string& id : selection_.joined ? selection_.joined->ids : TaskIds{}) {
    if (id == task.id) continue;
    const Task earlier = measured(settleAndLoad(database_, id));
    warnOfUnsavedOutput(earlier);
    whole = whole && earlier.output.unsaved == 0;
  }
  if (excerpt.missing == 0 && !printer_.metGapIn(task.id)) return whole;
  return whole && findRecipe(database_, task.id).value_or(Recipe{}).rotatesByChoice();
}

}  // namespace bg
