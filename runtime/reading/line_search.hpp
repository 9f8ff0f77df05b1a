#pragma once

#include <deque>
#include <map>

#include "runtime/output/excerpt.hpp"
#include "runtime/pattern/line_matcher.hpp"
#include "runtime/reading/output_reader.hpp"

namespace bg {

struct SearchRequest {
  static constexpr int64_t kMostContext = 1000;

  std::string expression;
  bool ignoresCase = false;
  int64_t context = 0;                     ///< How many lines to give on each side of a match.
  size_t longestLine = size_t{32} * 1024;  ///< In bytes. A longer one is cut around its match.
};

struct FoundLine {
  std::string text;    ///< Plain, and without its newline.
  int64_t number = 0;  ///< Among the selected lines that are still there, or those of its item.
  int64_t offset = 0;
  int64_t time = 0;  ///< When it began, if the search wantsTimes().
  const Item* item = nullptr;
  bool matches = false;      ///< Otherwise it is context.
  bool startsGroup = false;  ///< Context was asked for, and it does not follow the last line found.
};

/// Finds every matching line of tasks' output, with its context, in bounded memory. A line also
/// ends with its attempt or item, and at a gap.
class LineSearch : public OutputSink {
 public:
  /// Throws UsageError for a bad expression.
  explicit LineSearch(const SearchRequest& request);

  /// Searches what a task has printed so far, within `limits`. Returns the offset that it reached.
  int64_t search(Database& database, const Task& task, const OutputSelection& selection,
                 const ExcerptRequest& limits);

  /// The reader that is to feed it a task's output. That starts at the first line whatever the
  /// `limits`, so that a line always has the same number.
  OutputReader open(Database& database, const Task& task, OutputSelection selection,
                    const ExcerptRequest& limits, bool following);

  [[nodiscard]] int64_t matchCount() const { return matchCount_; }

  void write(const std::string& id, std::string_view bytes) override;
  [[nodiscard]] bool wantsAttempts() const override { return true; }
  void came(const std::string& id, int64_t unixMillis) override;
  void attemptBegan(const std::string& id, int64_t number) override;
  void itemBegan(const std::string& id, const Item& item) override;
  void skipped(const std::string& id, int64_t count) final;
  void ended(const std::string& id) override;
  [[nodiscard]] bool satisfied() const override { return pastWanted_; }

 protected:
  /// The task's next bytes are at `offset`. A match counts if its line reaches into `wanted`.
  void begin(const std::string& id, int64_t offset, OutputRange wanted);

  virtual void found(const std::string& id, const FoundLine& line) = 0;
  /// This many of the wanted bytes are gone.
  virtual void missed(const std::string& id, int64_t count) = 0;

 private:
  struct Line {
    std::string start;  ///< Its first bytes.
    int64_t index = 0;  ///< The matcher's number for it.
    int64_t number = 0;
    int64_t offset = 0;
    int64_t time = 0;
  };

  /// The search in one task.
  struct Progress {
    LineMatcher matcher;
    int64_t offset = 0;
    OutputRange wanted;
    int64_t time = 0;
    std::optional<Item> item;
    int64_t uncounted = 0;  ///< A line's index less its number.
    std::optional<Line> open;
    std::deque<Line> recent;  ///< The last finished lines: enough for a match and its context.
    int64_t lastFound = 0;    ///< An index.
    int64_t contextEnd = 0;   ///< The index of the last line that is still context.
    bool adjoins = false;     ///< No gap and no other item has come since the last line found.
  };

  void remember(Progress& progress, std::string_view bytes) const;
  void report(const std::string& id, Progress& progress, const std::optional<MatchedLine>& match);
  void give(const std::string& id, Progress& progress, const Line& line, const MatchedLine* match);
  void endLine(const std::string& id, Progress& progress);
  void endPart(const std::string& id, Progress& progress);

  SearchRequest request_;
  LineMatcher probe_;  ///< For a second look at single lines.
  std::map<std::string, Progress> tasks_;
  int64_t matchCount_ = 0;
  int64_t reached_ = 0;
  bool pastWanted_ = false;
};

}  // namespace bg
