#pragma once

#include <memory>
#include <optional>
#include <string>

#include "runtime/pattern/pattern_search.hpp"
#include "runtime/pattern/regex_process.hpp"

namespace bg {

struct MatchedLine {
  std::string text;    ///< In the form that matched, without its newline.
  int64_t number = 0;  ///< From 1.
  int64_t offset = 0;  ///< Of its first byte, among all that the matcher has taken.
};

/// Looks in a stream of output for lines that match a regular expression, either as their bytes are
/// or as a person sees them: without escape codes, and starting anew at each carriage return. Of a
/// very long line only a part is returned, which has the end of the match.
///
/// feed(), unfinished() and finish() serve those who want the first match; after one, call reset()
/// to go on. The next...() functions give every matching line, each once.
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

  /// Takes from `bytes` up to the end of the next matching line, or all if they finish none. A very
  /// long line may be returned before its end.
  std::optional<MatchedLine> next(std::string_view& bytes);

  /// As unfinished(), but that line is not returned again, however it goes on.
  std::optional<MatchedLine> nextUnfinished();

  /// As finish(). Later bytes start a new line.
  std::optional<MatchedLine> nextAtEnd();

  /// The number of the line that the next byte belongs to.
  [[nodiscard]] int64_t lineNumber() const { return number_; }

  /// Forgets the line so far.
  void reset();

  /// Whether its time is in proportion to the output. With back-references it is not, and a process
  /// of its own looks at the likely lines.
  [[nodiscard]] bool isLinear() const { return !slow_; }

 private:
  LineMatcher(std::shared_ptr<const Pattern> pattern, std::shared_ptr<RegexProcess> slow,
              Instant deadline);

  void skipUnlikelyLines(std::string_view& bytes);
  std::optional<MatchedLine> take(bool ended);
  std::optional<MatchedLine> endLine();
  void dropStartOfLine();
  void add(std::string_view bytes);
  void searchShown(std::string_view line, bool ended);
  bool matches(PatternSearch& search, std::string_view text, bool ended);
  std::optional<std::string> match(bool ended);

  std::shared_ptr<const Pattern> pattern_;
  std::shared_ptr<RegexProcess> slow_;
  Instant deadline_;

  int64_t taken_ = 0;
  int64_t number_ = 1;
  int64_t lineStart_ = 0;
  bool returned_ = false;  ///< The present line has been, so the rest of it is passed over.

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
