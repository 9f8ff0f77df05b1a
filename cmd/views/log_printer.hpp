#pragma once

#include <list>

#include "cmd/views/match_printer.hpp"
#include "cmd/views/output_filters.hpp"
#include "cmd/views/output_printer.hpp"
#include "runtime/output/excerpt.hpp"
#include "runtime/reading/output_reader.hpp"

namespace bg {

/// One run of bg-logs over some tasks. Each method says whether all that was asked for came.
class LogPrinter {
 public:
  /// With `sinceIfKnown`, a task that has no times is read whole despite `selection.since`.
  LogPrinter(Database& database, const ExcerptRequest& request, OutputSelection selection,
             bool sinceIfKnown, OutputPrinter& printer)
      : database_(database),
        request_(request),
        selection_(std::move(selection)),
        sinceIfKnown_(sinceIfKnown),
        printer_(printer),
        filters_(printer, request.plain, selection_.timed) {}

  bool print(const Task& found, bool json);
  bool follow(const std::vector<Task>& tasks);

  bool printMatches(const Task& found, MatchPrinter& matches);
  bool followMatches(const std::vector<Task>& tasks, MatchPrinter& matches);

  bool printErrors(const Task& found, bool json);

 private:
  [[nodiscard]] Task measured(Task task) const;
  [[nodiscard]] OutputSelection checkedSelection(const Task& task) const;
  bool followAll(std::list<OutputReader> readers, OutputSink& sink);
  Excerpt printExcerpt(const OutputFile& output, const Task& task);
  bool wasWhole(const Task& task, const Excerpt& excerpt);
  bool wasSaved(const Task& task, const Excerpt& excerpt);

  Database& database_;
  ExcerptRequest request_;
  OutputSelection selection_;
  bool sinceIfKnown_;
  OutputPrinter& printer_;
  OutputFilters filters_;
};

}  // namespace bg
