#pragma once

#include "cmd/views/output_printer.hpp"
#include "runtime/reading/line_search.hpp"

namespace bg {

/// As grep -n has it: "12:text" for a match, "13-text" for its context, and "--" above a line that
/// starts another group. Each line starts with `label`, and ends with a newline.
std::string foundLineText(const FoundLine& line, std::string_view label);

/// "[item 3] " for a line of a batch.
std::string itemLabel(const FoundLine& line);

/// Prints the lines that a search finds, as text or as a JSON object each.
class MatchPrinter : public LineSearch {
 public:
  /// `selection` says what to put before each line.
  MatchPrinter(const SearchRequest& request, const OutputSelection& selection, bool json,
               OutputPrinter& printer)
      : LineSearch(request), selection_(selection), json_(json), printer_(printer) {}

  [[nodiscard]] bool wantsTimes() const override { return selection_.timed; }
  void caughtUp(const std::string& id) override;
  void ended(const std::string& id) override;

 private:
  void found(const std::string& id, const FoundLine& line) override;
  void missed(const std::string& id, int64_t count) override;

  OutputSelection selection_;
  bool json_;
  OutputPrinter& printer_;
  std::string unprinted_;  ///< Of the task that is being read.
};

}  // namespace bg
