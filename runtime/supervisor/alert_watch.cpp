#include "runtime/supervisor/alert_watch.hpp"

#include <span>

#include "runtime/output/plain.hpp"
#include "runtime/reading/shown_line.hpp"
#include "store/base/format.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

/// What is printed within this time is printed "at once".
constexpr Millis kGatherTime = 200ms;
constexpr Millis kWriteInterval = 1s;
constexpr size_t kMostRawBytes = size_t{8} * 1024;
constexpr size_t kMostFollowingBytes = size_t{64} * 1024;
constexpr size_t kLongestMatch = 400;

/// Plain text of at most 19 lines and `room` bytes: up to `fromStart` of the first lines, and then
/// the last, where a traceback has its cause. A line marks what is left out between them.
std::string excerptOf(std::string_view bytes, size_t fromStart, size_t room) {
  constexpr size_t kMostLines = 19;
  constexpr size_t kLongestLine = 300;
  const std::string plain = plainText(bytes);
  const std::vector<std::string_view> lines = split(plain, '\n');
  size_t size = 0;
  const auto fits = [&](std::string_view line, size_t most, std::vector<std::string>& kept) {
    std::string shown = shownStart(line, kLongestLine);
    if (size + shown.size() >= most) return false;
    size += shown.size() + 1;
    kept.push_back(std::move(shown));
    return true;
  };
  std::vector<std::string> start;
  std::vector<std::string> end;
  while (start.size() < std::min(fromStart, lines.size()) &&
         fits(lines[start.size()], room / 2, start)) {
  }
  while (start.size() + end.size() < std::min(kMostLines, lines.size()) &&
         fits(lines[lines.size() - 1 - end.size()], room, end)) {
  }
  if (fromStart > 0 && start.size() + end.size() < lines.size()) start.emplace_back("…");
  start.insert(start.end(), end.rbegin(), end.rend());
  return joined(start, "\n");
}

/// Within what an event may say, beside a line of ours.
std::string lastLinesOf(std::string_view bytes) {
  return excerptOf(bytes, 0, kAlertEventBytes - 256);
}

std::string withHeading(const std::string& heading, const std::string& lines) {
  return heading.empty() || lines.empty() ? heading + lines : formatted("{}\n{}", heading, lines);
}

}  // namespace

void AlertWatch::configure(const Recipe& recipe) {
  if (std::exchange(expressions_, recipe.alertLines) != recipe.alertLines) {
    patterns_.clear();
    for (const std::string& expression : expressions_) patterns_.emplace_back(expression);
    for (auto& [item, source] : sources_) source.searches.clear();
  }
  tellsRestarts_ = recipe.alertRestart;
  silence_.configure(recipe);
  if (patterns_.empty() && !tellsRestarts_ && !recipe.alertSilence) return output_.showTo({});
  output_.showTo([this](Label label, std::string_view bytes) { take(label, bytes); });
}

void AlertWatch::take(Label label, std::string_view bytes) {
  silence_.noteActivity();
  Source& source = sources_[lastItem_ = label.item];
  source.tail.append(bytes.substr(bytes.size() - std::min(bytes.size(), kMostRawBytes / 2)));
  if (source.tail.size() > kMostRawBytes)
    source.tail.erase(0, source.tail.size() - kMostRawBytes / 2);
  if (gathering_ && gathering_->item == label.item &&
      gathering_->following.size() < kMostFollowingBytes)
    gathering_->following.append(bytes);
  if (patterns_.empty()) return;

  auto& [matchers, lastCounted] = source.searches[label.stream];
  for (const LineMatcher& pattern : std::span(patterns_).subspan(matchers.size()))
    matchers.push_back(pattern.another());
  // By number: each line, and what follows it.
  std::map<int64_t, std::pair<std::string, std::string_view>> lines;
  for (LineMatcher& matcher : matchers) {
    std::string_view rest = bytes;
    while (std::optional<MatchedLine> line = matcher.next(rest))
      lines.try_emplace(line->number, std::move(line->text), rest);
  }
  for (const auto& [number, line] : lines) {
    if (std::exchange(lastCounted, number) != number)
      noteMatch(label.item, line.first, line.second);
  }
  if (!bytes.ends_with('\n')) unfinishedDue_ = now() + kGatherTime;
}

/// A prompt has no newline, and neither may the last line.
void AlertWatch::matchUnfinished(int32_t item, bool ended) {
  for (auto& [stream, search] : sources_[item].searches) {
    std::optional<MatchedLine> line;
    for (LineMatcher& matcher : search.matchers) {
      if (auto found = ended ? matcher.nextAtEnd() : matcher.nextUnfinished())
        line = std::move(found);
    }
    if (line && std::exchange(search.lastCounted, line->number) != line->number)
      noteMatch(item, line->text, "");
  }
}

void AlertWatch::noteMatch(int32_t item, std::string_view line, std::string_view following) {
  if (events_) {
    ++events_->count;
    lastMatch_ = {item, std::string(line)};
    return;
  }
  events_ = {{AlertEvent::kMatch}};
  gathering_ = {item, std::string(line), std::string(following), now() + kGatherTime};
}

std::string AlertWatch::textOf(const Gathering& match) const {
  constexpr size_t kFirstLines = 8;
  std::string line = shownStart(match.line, kLongestMatch);
  for (const LineMatcher& pattern : patterns_) {
    LineMatcher probe = pattern.another();
    if (!probe.feed(match.line + '\n')) continue;
    line = shownMatch(probe, match.line, kLongestMatch);
    break;
  }
  line = withHeading(match.item == 0 ? "" : formatted("In item {}:", match.item), line);
  std::string_view following = match.following;
  // What goes past the limit may end within a line.
  if (following.size() >= kMostFollowingBytes)
    following = following.substr(0, following.rfind('\n') + 1);
  return withHeading(line, excerptOf(following, kFirstLines, kAlertEventBytes - line.size() - 8));
}

void AlertWatch::endGathering() {
  if (gathering_ && events_) events_->first.text = textOf(*gathering_);
  if (lastMatch_ && events_) events_->last = {AlertEvent::kMatch, textOf(*lastMatch_)};
  gathering_.reset();
  lastMatch_.reset();
}

void AlertWatch::add(const AlertEvents& events) {
  endGathering();
  if (events_) {
    events_->fold(events);
  } else {
    events_ = events;
  }
}

void AlertWatch::attemptEnded(int32_t item, const std::optional<std::string>& failure) {
  silence_.noteActivity();
  if (sources_.contains(item)) matchUnfinished(item, true);
  if (failure && tellsRestarts_) {
    constexpr size_t kMostOfCause = 150;
    const std::string heading = formatted("{} failed ({}), and another attempt follows.",
                                          item == 0 ? "It" : formatted("Item {}", item),
                                          visible(abbreviated(*failure, kMostOfCause)));
    add({{AlertEvent::kRestart, withHeading(heading, lastLinesOf(sources_[item].tail))}});
  }
  sources_.erase(item);
}

Instant AlertWatch::writeDue() const {
  return events_ ? std::max(nextWrite_, gathering_ ? gathering_->until : Instant()) : kNever;
}

Instant AlertWatch::deadline() const {
  return std::min({writeDue(), unfinishedDue_, silence_.deadline()});
}

const AlertEvents* AlertWatch::due(bool last) {
  if (!last && now() < deadline()) return nullptr;
  if (now() >= unfinishedDue_) {
    unfinishedDue_ = kNever;
    for (const auto& [item, source] : sources_) matchUnfinished(item, false);
  }
  const std::string tail = sources_.contains(lastItem_) ? sources_[lastItem_].tail : "";
  if (const auto finding = last ? std::nullopt : silence_.look(tail)) {
    add({{AlertEvent::kSilence, withHeading(*finding, lastLinesOf(tail))}});
  }
  if (!events_ || (!last && now() < writeDue())) return nullptr;
  endGathering();
  return &*events_;
}

void AlertWatch::recorded() {
  events_.reset();
  nextWrite_ = now() + kWriteInterval;
}

}  // namespace bg
