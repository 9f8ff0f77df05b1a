#pragma once

#include <map>
#include <optional>
#include <string>

#include "runtime/pattern/line_matcher.hpp"
#include "runtime/reading/output_sink.hpp"
#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

namespace bg {

/// Where a search of a task's output starts. What a service printed before its present attempt
/// proves nothing.
int64_t startOfSearch(Database& database, const std::string& id);

/// Looks in tasks' output for a line that matches a POSIX extended regular expression.
class LineMatch : public OutputSink {
 public:
  /// It is satisfied once `wanted` of `tasks` have matched, or too many have ended for that.
  /// Throws UsageError for a bad expression.
  LineMatch(const std::string& expression, size_t tasks, size_t wanted, Instant deadline);

  void write(const std::string& id, std::string_view bytes) override;
  [[nodiscard]] bool wantsAttempts() const override { return true; }
  void attemptBegan(const std::string& id, int64_t number) override;
  void caughtUp(const std::string& id) override;
  void skipped(const std::string& id, int64_t count) override;
  void ended(const std::string& id) override;
  [[nodiscard]] bool satisfied() const override;

  [[nodiscard]] bool succeeded() const { return lines_.size() >= wanted_; }

  /// Whether it gave up in the middle of a slow search.
  [[nodiscard]] bool timedOut() const { return timedOut_; }

  /// The first matching line of each task that has one.
  [[nodiscard]] const std::map<std::string, std::string>& lines() const { return lines_; }
  [[nodiscard]] const TaskIds& endedWithout() const { return endedWithout_; }

 private:
  template <typename Search>
  void search(const std::string& id, const Search& step);

  LineMatcher original_;
  size_t tasks_;
  size_t wanted_;
  std::map<std::string, LineMatcher> matchers_;
  std::map<std::string, std::string> lines_;
  TaskIds endedWithout_;
  bool timedOut_ = false;
};

}  // namespace bg
