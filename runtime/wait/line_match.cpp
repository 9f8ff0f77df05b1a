#include "runtime/wait/line_match.hpp"
#include "runtime/lookup/lookup.hpp"
#include "runtime/reading/selection.hpp"
#include "store/tables/task_queries.hpp"

#include <algorithm>

namespace bg {
namespace {

// Even a wait with no time to spare looks at the first of the output.
constexpr Millis kLeastSearchTime = 500ms;

}  // namespace

int64_t startOfSearch(Database& database, const std::string& id) {
  // Before the row is read, so that its end has nothing of an attempt that the row does not know.
  const OutputFile output = OutputFile::require(database.home(), id);
  const Task task = settleAndLoad(database, id);
  if (task.attempt == 0 || !findRecipe(database, id).value_or(Recipe{}).isService()) return 0;
  // A Slurm job may print before its row says that it has stopped waiting.
  const bool pauses = task.phase == Phase::Waiting && !task.onSlurm && !task.awaitsChange;
  if (pauses || task.phase == Phase::Stopping) return output.end();
  return OutputSelection{.attempt = task.attempt}.rangeIn(output, database.home(), id).from;
}

LineMatch::LineMatch(const std::string& expression, size_t tasks, size_t wanted, Instant deadline)
    : original_(expression, std::max(deadline, now() + kLeastSearchTime)),
      tasks_(tasks),
      wanted_(wanted) {}

template <typename Search>
void LineMatch::search(const std::string& id, const Search& step) {
  if (timedOut_ || lines_.contains(id)) return;
  if (!matchers_.contains(id)) matchers_.emplace(id, original_.another());
  try {
    if (std::optional<std::string> line = step(matchers_.at(id))) lines_[id] = std::move(*line);
  } catch (const SearchTimedOut&) {
    timedOut_ = true;
  }
}

void LineMatch::write(const std::string& id, std::string_view bytes) {
  search(id, [&](LineMatcher& matcher) { return matcher.feed(bytes); });
}

void LineMatch::attemptBegan(const std::string& id, int64_t /*number*/) {
  search(id, [](LineMatcher& matcher) { return matcher.finish(); });
}

void LineMatch::caughtUp(const std::string& id) {
  search(id, [](LineMatcher& matcher) { return matcher.unfinished(); });
}

void LineMatch::skipped(const std::string& id, int64_t /*count*/) {
  matchers_.erase(id);
}

void LineMatch::ended(const std::string& id) {
  search(id, [](LineMatcher& matcher) { return matcher.finish(); });
  matchers_.erase(id);
  if (!lines_.contains(id)) endedWithout_.push_back(id);
}

bool LineMatch::satisfied() const {
  return timedOut_ || succeeded() || tasks_ - endedWithout_.size() < wanted_;
}

}  // namespace bg
