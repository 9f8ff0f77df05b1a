#include "runtime/reading/line_search.hpp"

#include <algorithm>

#include "runtime/reading/selected_output.hpp"
#include "runtime/reading/shown_line.hpp"
#include "store/base/strings.hpp"

namespace bg {
namespace {

LineMatcher matcherFor(const SearchRequest& request) {
  // Compiled as it was given first, so that an error quotes only what the user wrote.
  LineMatcher given(request.expression);
  return request.ignoresCase ? LineMatcher("(?i)" + request.expression) : std::move(given);
}

bool isLimited(const ExcerptRequest& limits) {
  return limits.lines || limits.maxBytes || limits.offset;
}

}  // namespace

LineSearch::LineSearch(const SearchRequest& request)
    : request_(request), probe_(matcherFor(request)) {}

int64_t LineSearch::search(Database& database, const Task& task, const OutputSelection& selection,
                           const ExcerptRequest& limits) {
  // A running batch's offsets hold only as far as it is settled.
  const bool settled = task.running() && isLimited(limits);
  open(database, task, selection, limits, false)
      .read(*this, settled ? OutputReader::Reach::Settled : OutputReader::Reach::All);
  ended(task.id);
  return reached_;
}

OutputReader LineSearch::open(Database& database, const Task& task, OutputSelection selection,
                              const ExcerptRequest& limits, bool following) {
  selection.tagged = false;  // A pattern is for the task's own text.
  OutputRange wanted{.from = limits.offset.value_or(0)};
  if (limits.lines || limits.maxBytes) {
    const Excerpt excerpt = selectExcerpt(openSelected(database, task, selection), limits);
    wanted = {excerpt.from - excerpt.missing, following ? INT64_MAX : excerpt.to};
  }
  const int64_t start =
      selection.rearranges(task) ? 0 : openSelected(database, task, selection).range().from;
  begin(task.id, start, wanted);
  return {database, task, std::move(selection)};
}

void LineSearch::begin(const std::string& id, int64_t offset, OutputRange wanted) {
  tasks_.insert_or_assign(
      id, Progress{.matcher = probe_.another(), .offset = offset, .wanted = wanted});
  pastWanted_ = false;
}

void LineSearch::write(const std::string& id, std::string_view bytes) {
  Progress& progress = tasks_.at(id);
  const int64_t room = std::max<int64_t>(0, progress.wanted.to - progress.offset);
  pastWanted_ = room < std::ssize(bytes);
  for (bytes = bytes.substr(0, static_cast<size_t>(room)); !bytes.empty();) {
    // The lines after a match are taken one by one.
    const bool inContext = progress.matcher.lineNumber() <= progress.contextEnd;
    const std::string_view offered =
        inContext ? bytes.substr(0, std::min(bytes.find('\n'), bytes.size() - 1) + 1) : bytes;
    std::string_view left = offered;
    const std::optional<MatchedLine> match = progress.matcher.next(left);
    const size_t taken = offered.size() - left.size();
    remember(progress, bytes.substr(0, taken));
    bytes.remove_prefix(taken);
    report(id, progress, match);
  }
}

/// Looks only at the end of `bytes`, which the matcher has just taken.
void LineSearch::remember(Progress& progress, std::string_view bytes) const {
  // Escape codes may make up most of a line.
  const size_t mostKept = request_.longestLine * 2 + 4096;
  const auto wanted = static_cast<size_t>(request_.context) + 1;
  size_t from = bytes.rfind('\n') + 1;
  int64_t index = progress.matcher.lineNumber();
  for (size_t count = 0; count < wanted && from > 0; ++count, --index) {
    from = bytes.substr(0, from - 1).rfind('\n') + 1;
  }
  if (from > 0) progress.open.reset();
  while (from < bytes.size()) {
    const size_t end = std::min(bytes.find('\n', from), bytes.size());
    if (!progress.open) {
      progress.open = Line{"", index, index - progress.uncounted,
                           progress.offset + static_cast<int64_t>(from), progress.time};
    }
    std::string& start = progress.open->start;
    start += bytes.substr(from, std::min(end - from, mostKept - start.size()));
    if (end == bytes.size()) break;
    progress.recent.push_back(std::move(*progress.open));
    progress.open.reset();
    from = end + 1;
    ++index;
  }
  while (progress.recent.size() > wanted) progress.recent.pop_front();
  progress.offset += std::ssize(bytes);
}

void LineSearch::report(const std::string& id, Progress& progress,
                        const std::optional<MatchedLine>& match) {
  const bool counts = match && progress.offset > progress.wanted.from;
  if (!counts && progress.lastFound >= progress.contextEnd) return;
  const int64_t first = counts ? match->number - request_.context : 0;
  const int64_t last = counts ? match->number - 1 : progress.contextEnd;
  const auto unseen = std::ranges::lower_bound(
      progress.recent, std::max(first, progress.lastFound + 1), {}, &Line::index);
  for (auto line = unseen; line != progress.recent.end() && line->index <= last; ++line) {
    give(id, progress, *line, nullptr);
  }
  if (!counts) return;
  ++matchCount_;
  progress.contextEnd = match->number + request_.context;
  give(id, progress, progress.open ? *progress.open : progress.recent.back(), &*match);
}

void LineSearch::give(const std::string& id, Progress& progress, const Line& line,
                      const MatchedLine* match) {
  const bool follows = progress.adjoins && line.index == progress.lastFound + 1;
  const bool startsGroup = request_.context > 0 && progress.lastFound > 0 && !follows;
  progress.lastFound = line.index;
  progress.adjoins = true;
  found(id, {.text = match != nullptr ? shownMatch(probe_, match->text, request_.longestLine)
                                      : shownStart(line.start, request_.longestLine),
             .number = line.number,
             .offset = line.offset,
             .time = line.time,
             .item = progress.item ? &*progress.item : nullptr,
             .matches = match != nullptr,
             .startsGroup = startsGroup});
}

void LineSearch::endLine(const std::string& id, Progress& progress) {
  if (!progress.open) return;
  progress.recent.push_back(std::move(*progress.open));
  progress.open.reset();
  report(id, progress, progress.matcher.nextAtEnd());
  ++progress.uncounted;  // Whoever counts newlines sees the same line go on.
}

/// What follows is no context for what came before.
void LineSearch::endPart(const std::string& id, Progress& progress) {
  endLine(id, progress);
  progress.recent.clear();
  progress.contextEnd = 0;
  progress.adjoins = false;
}

void LineSearch::came(const std::string& id, int64_t unixMillis) {
  tasks_.at(id).time = unixMillis;
}

void LineSearch::attemptBegan(const std::string& id, int64_t /*number*/) {
  endLine(id, tasks_.at(id));
}

void LineSearch::itemBegan(const std::string& id, const Item& item) {
  Progress& progress = tasks_.at(id);
  if (progress.item && progress.item->number == item.number) return;
  endPart(id, progress);
  progress.item = item;
  progress.uncounted = progress.matcher.lineNumber() - 1;
}

void LineSearch::skipped(const std::string& id, int64_t count) {
  Progress& progress = tasks_.at(id);
  endPart(id, progress);
  const int64_t from = std::max(progress.offset, progress.wanted.from);
  progress.offset += count;
  const int64_t to = std::min(progress.offset, progress.wanted.to);
  if (from < to) missed(id, to - from);
}

void LineSearch::ended(const std::string& id) {
  Progress& progress = tasks_.at(id);
  endLine(id, progress);
  reached_ = progress.offset;
  tasks_.erase(id);
}

}  // namespace bg
