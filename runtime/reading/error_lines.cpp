#include "runtime/reading/error_lines.hpp"

#include <algorithm>
#include <span>

#include "runtime/output/excerpt_text.hpp"
#include "runtime/reading/error_rules.hpp"
#include "runtime/reading/line_search.hpp"
#include "runtime/reading/selected_output.hpp"
#include "store/base/strings.hpp"

namespace bg {
namespace {

constexpr int64_t kSearchedOfStart = int64_t{2} << 20;
constexpr int64_t kSearchedOfEnd = int64_t{14} << 20;
constexpr int64_t kReadForLastLines = int64_t{1} << 20;
constexpr size_t kNeighbours = 3;
constexpr std::string_view kLeftOut = "…";

using Lines = std::vector<std::string>;

struct Candidate {
  int64_t place = 0;  ///< Rises by one from a line to the next, and by more over lines not seen.
  std::string text;
  size_t rank = 0;  ///< The lowest are chosen first.
};

/// A line that a rule matches, and then the neighbours that belong to it, ranked by their distance.
using Finding = std::vector<Candidate>;

std::string anyRule() {
  Lines groups;
  for (const ErrorRule& rule : kErrorRules) groups.push_back(formatted("({})", rule.expression));
  return joined(groups, "|");
}

bool isIndented(std::string_view line) {
  return (line.starts_with(' ') || line.starts_with('\t')) && !trimmed(line).empty();
}

/// Keeps the first and the last few findings of each rule.
class ErrorSearch : public LineSearch {
 public:
  ErrorSearch()
      : LineSearch({.expression = anyRule(), .context = kNeighbours, .longestLine = 240}) {
    for (const ErrorRule& rule : kErrorRules) matchers_.emplace_back(std::string(rule.expression));
  }

  void searchStretch(Database& database, const Task& task, const OutputSelection& selection,
                     OutputRange stretch, bool startsInLine) {
    cutLine_ = startsInLine ? stretch.from : -1;
    breakOff();
    begin(task.id, stretch.from, stretch);
    OutputReader(database, task, selection, stretch.from).read(*this, OutputReader::Reach::All);
    ended(task.id);
  }

  /// The rules take turns, and each gives its first finding, its last, its second, and so on.
  [[nodiscard]] std::vector<Candidate> ranked() const {
    constexpr size_t kMostGuesses = 4;
    std::vector<Candidate> all;
    for (size_t index = 0; index < kErrorRules.size(); ++index) {
      const ErrorRule& rule = kErrorRules.at(index);
      const std::deque<Finding>& findings = findings_.at(index);
      const size_t most = !rule.isGuess ? findings.size() : (all.empty() ? kMostGuesses : 0);
      for (size_t turn = 0; turn < std::min(most, findings.size()); ++turn) {
        for (Candidate line : findings[turn % 2 == 0 ? turn / 2 : findings.size() - 1 - turn / 2]) {
          line.rank = turn * rule.spacing + line.rank * 3;
          all.push_back(std::move(line));
        }
      }
    }
    std::ranges::stable_sort(all, {}, &Candidate::rank);
    return all;
  }

  [[nodiscard]] int64_t missing() const { return missing_; }

 private:
  void missed(const std::string& /*id*/, int64_t count) override { missing_ += count; }

  void breakOff() {
    ++place_;
    before_.clear();
    growing_ = nullptr;
  }

  void found(const std::string& /*id*/, const FoundLine& line) override {
    if (line.offset == cutLine_) return;
    if (line.startsGroup) breakOff();
    Candidate candidate{++place_, line.text};
    if (growing_ != nullptr) {
      candidate.rank = static_cast<size_t>(place_ - growing_->front().place);
      const bool belongs = isIndented(line.text) || std::exchange(awaitsMessage_, false);
      if (belongs && candidate.rank <= kNeighbours) {
        growing_->push_back(candidate);
      } else {
        growing_ = nullptr;
      }
    }
    if (line.matches) classify(line.text);
    if (!isIndented(line.text)) return before_.clear();
    before_.push_front(std::move(candidate));
    if (before_.size() > kNeighbours) before_.pop_back();
  }

  void classify(const std::string& text) {
    constexpr size_t kKeptAtEachEnd = 20;
    const std::string line = text + '\n';
    const auto matcher = std::ranges::find_if(
        matchers_, [&](LineMatcher& one) { return one.feed(line).has_value(); });
    if (matcher == matchers_.end() || noError_.feed(line)) return;
    const auto index = static_cast<size_t>(matcher - matchers_.begin());
    std::deque<Finding>& findings = findings_.at(index);
    if (std::ranges::any_of(findings, [&](const Finding& one) { return one.front().text == text; }))
      return;
    if (findings.size() == 2 * kKeptAtEachEnd) findings.erase(findings.begin() + kKeptAtEachEnd);
    growing_ = &findings.emplace_back(Finding{{place_, text}});
    awaitsMessage_ = kErrorRules.at(index).headsMessage;
    if (!kErrorRules.at(index).endsTrace) return;
    for (const Candidate& above : before_) {
      growing_->push_back({above.place, above.text, static_cast<size_t>(place_ - above.place)});
    }
  }

  std::vector<LineMatcher> matchers_;
  LineMatcher noError_{std::string(kNoError)};
  std::array<std::deque<Finding>, kErrorRules.size()> findings_;
  int64_t place_ = 0;
  int64_t cutLine_ = -1;          ///< The offset of a line whose start was not read.
  std::deque<Candidate> before_;  ///< The indented lines above, the nearest first.
  Finding* growing_ = nullptr;    ///< The one that the next line may belong to.
  bool awaitsMessage_ = false;
  int64_t missing_ = 0;
};

size_t sizeOf(const Lines& lines, const QuoteLimits& limits) {
  size_t size = 0;
  for (const std::string& line : lines) size += limits.indent + line.size() + 1;
  return size;
}

/// As many of the last lines as fit, or else the end of the very last.
Lines lastLines(std::string text, const QuoteLimits& limits) {
  keepEnd(text, limits.bytes - limits.indent - 1);
  const std::vector<std::string_view> all = split(text, '\n');
  const auto last = std::span(all).last(std::min(all.size(), limits.lastLines));
  Lines lines(last.begin(), last.end());
  while (sizeOf(lines, limits) > limits.bytes) lines.erase(lines.begin());
  return lines;
}

/// The chosen lines in their order, but for those that the end has anyway, and then the end.
Lines layOut(std::map<int64_t, std::string> chosen, const Lines& end) {
  for (auto line = end.rbegin(); line != end.rend() && !chosen.empty(); ++line) {
    if (*line == chosen.rbegin()->second) chosen.erase(std::prev(chosen.end()));
  }
  Lines lines;
  for (const auto& [place, text] : chosen) {
    lines.push_back(text);
    if (!chosen.contains(place + 1)) lines.emplace_back(kLeftOut);
  }
  lines.insert(lines.end(), end.begin(), end.end());
  return lines;
}

/// The end is sure of a quarter of the room, and gets what the errors leave.
Lines choose(const std::vector<Candidate>& ranked, const std::string& text,
             const QuoteLimits& limits) {
  const Lines shortEnd =
      lastLines(text, {limits.bytes / 4, std::max<size_t>(1, limits.lastLines / 4), limits.indent});
  std::map<int64_t, std::string> chosen;
  for (const Candidate& line : ranked) {
    if (chosen.emplace(line.place, line.text).second &&
        sizeOf(layOut(chosen, shortEnd), limits) > limits.bytes) {
      chosen.erase(line.place);
    }
  }
  for (Lines end = lastLines(text, limits); end.size() > shortEnd.size(); end.erase(end.begin())) {
    if (Lines lines = layOut(chosen, end); sizeOf(lines, limits) <= limits.bytes) return lines;
  }
  return layOut(chosen, shortEnd);
}

}  // namespace

ErrorLines errorLines(Database& database, const Task& task, OutputSelection selection,
                      const QuoteLimits& limits) {
  // A task of an early release has no marks between its attempts.
  if (!selection.attempt && !task.itemsJson && task.attempt > 1 && task.protocol)
    selection.attempt = task.attempt;
  const OutputFile output = openEnd(database, task, selection, kReadForLastLines);
  const auto [excerpt, text] =
      readExcerpt(output, {.maxBytes = static_cast<int64_t>(limits.bytes), .plain = true}, false);
  ErrorLines result{.lines = lastLines(text, limits)};
  const bool whole =
      !excerpt.cut && excerpt.missing == 0 && joined(result.lines, "\n").size() + 1 >= text.size();
  if (whole) return result;

  ErrorSearch search;
  const int64_t start = output.range().from;
  const int64_t endStart = output.end() - kSearchedOfEnd;
  const bool skipsMiddle = endStart > start + kSearchedOfStart;
  if (skipsMiddle)
    search.searchStretch(database, task, selection, {start, start + kSearchedOfStart}, false);
  search.searchStretch(database, task, selection, {skipsMiddle ? endStart : start, output.end()},
                       skipsMiddle);
  Lines lines = choose(search.ranked(), text, limits);
  const auto kind = lines == result.lines ? ErrorLines::Kind::End : ErrorLines::Kind::Choice;
  // The search meets only a part of a gap that reaches into the middle.
  const int64_t dropped = selection.rearranges(task) ? 0 : output.begin() - start;
  return {std::move(lines), kind, std::max(search.missing(), dropped)};
}

std::vector<Item> firstFailedItems(Database& database, const Task& task,
                                   const OutputSelection& selection) {
  std::vector<Item> items;
  if (!task.itemsJson) return items;
  forEachItem(database, selection.joined.value_or(BatchLine::of(task)), {.statuses = {"failed"}},
              [&](const Item& item) {
                items.push_back(item);
                return items.size() < kMostQuotedItems;
              });
  return items;
}

}  // namespace bg
