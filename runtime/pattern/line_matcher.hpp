#pragma once

#include <memory>
#include <optional>
#include <string>

#include "runtime/pattern/pattern_search.hpp"
#include "runtime/pattern/regex_process.hpp"

namespace bg {

/// Looks in a stream of output for a line that matches a POSIX extended regular expression, either
/// as its bytes are or as a person sees it: without escape codes, and starting anew at each
/// carriage return. Of a very long line only the end is returned. After a match, call reset() to go
/// on.
class LineMatcher {
 public:
  /// Throws UsageError for a bad expression. A call that has work to do after `deadline` may throw
  /// SearchTimedOut.
  explicit LineMatcher(const std::string& expression, Instant deadline = kNever);

  /// A matcher of the same expression, for another stream.
  [[nodiscard]] LineMatcher another() const { return {pattern_, slow_, deadline_}; }

  /// The first line that `bytes` finish and that matches.
  std::optional<std::string> feed(std::string_view bytes);

  /// A match in the line so far. `$` never matches at its end.
  std::optional<std::string> unfinished();

  /// The output has ended, so the last line is whole.
  std::optional<std::string> finish();

  /// Forgets the line so far.
  void reset();

  /// Whether its time is in proportion to the output. With back-references it is not, and a process
  /// of its own looks at the likely lines.
  [[nodiscard]] bool isLinear() const { return !slow_; }

 private:
  LineMatcher(std::shared_ptr<const Pattern> pattern, std::shared_ptr<RegexProcess> slow,
              Instant deadline);

  void add(std::string_view bytes);
  void searchShown(std::string_view line, bool ended);
  bool matches(PatternSearch& search, std::string_view text, bool ended);
  std::optional<std::string> match(bool ended);

  std::shared_ptr<const Pattern> pattern_;
  std::shared_ptr<RegexProcess> slow_;
  Instant deadline_;

  std::string line_;
  bool plain_ = true;  ///< It is shown as it is, so that one search is enough.
  PatternSearch exact_;
  size_t exactEnd_ = 0;  ///< How much of line_ it has been fed.
  PatternSearch shown_;
  size_t shownEnd_ = 0;
  std::string drawing_;  ///< What is shown since the last carriage return.
  std::optional<std::string> matchingDrawing_;
};

}  // namespace bg
