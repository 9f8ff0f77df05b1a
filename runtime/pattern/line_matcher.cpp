#include "runtime/pattern/line_matcher.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace bg {
namespace {

// At least this much of a line's end is kept, and at most thrice as much.
constexpr size_t kKeptOfLine = size_t{64} * 1024;

/// Without what the next byte may change: a part of a character, or the start of a CRLF.
std::string_view settled(std::string_view line, bool ended) {
  if (line.ends_with('\r')) return line.substr(0, line.size() - 1);
  for (size_t back = 1; !ended && back <= std::min<size_t>(3, line.size()); ++back) {
    const std::string_view tail = line.substr(line.size() - back);
    const int length = std::countl_one(static_cast<unsigned char>(tail.front()));
    if (length == 1) continue;
    return std::cmp_greater(length, back) ? line.substr(0, line.size() - back) : line;
  }
  return line;
}

bool isPlain(char byte) {
  return byte != '\033' && byte != '\r' && (byte & 0x80) == 0;
}

std::optional<std::string> textOf(std::optional<MatchedLine> line) {
  return line ? std::optional(std::move(line->text)) : std::nullopt;
}

}  // namespace

LineMatcher::LineMatcher(const std::string& expression, Instant deadline)
    : LineMatcher(std::make_shared<Pattern>(expression), nullptr, deadline) {
  if (pattern_->hasBackReferences) slow_ = std::make_shared<RegexProcess>(expression, deadline);
}

LineMatcher::LineMatcher(std::shared_ptr<const Pattern> pattern, std::shared_ptr<RegexProcess> slow,
                         Instant deadline)
    : pattern_(std::move(pattern)),
      slow_(std::move(slow)),
      deadline_(deadline),
      exact_(pattern_, deadline),
      shown_(pattern_, deadline) {}

std::optional<std::string> LineMatcher::feed(std::string_view bytes) {
  return textOf(next(bytes));
}

std::optional<std::string> LineMatcher::unfinished() {
  return line_.empty() ? std::nullopt : match(false);
}

std::optional<std::string> LineMatcher::finish() {
  return textOf(nextAtEnd());
}

std::optional<MatchedLine> LineMatcher::next(std::string_view& bytes) {
  while (!bytes.empty()) {
    if (taken_ == lineStart_) skipUnlikelyLines(bytes);
    std::string_view piece = bytes.substr(0, kKeptOfLine);
    piece = piece.substr(0, piece.find('\n'));
    if (!returned_) add(piece);
    bytes.remove_prefix(piece.size());
    taken_ += std::ssize(piece);
    if (bytes.starts_with('\n')) {
      bytes.remove_prefix(1);
      ++taken_;
      if (std::optional<MatchedLine> line = endLine()) return line;
    } else if (!returned_ && line_.size() > 2 * kKeptOfLine) {
      // Its start must go, so a match there is given while it can still be shown.
      plain_ = false;
      if (std::optional<MatchedLine> line = take(false)) return line;
      dropStartOfLine();
    }
  }
  return std::nullopt;
}

std::optional<MatchedLine> LineMatcher::nextUnfinished() {
  return line_.empty() ? std::nullopt : take(false);
}

std::optional<MatchedLine> LineMatcher::nextAtEnd() {
  return taken_ == lineStart_ ? std::nullopt : endLine();
}

/// Passes over whole lines only: the last may yet get the rest of a literal.
void LineMatcher::skipUnlikelyLines(std::string_view& bytes) {
  const size_t count = bytes.substr(0, pattern_->prefilter.find(bytes)).rfind('\n') + 1;
  number_ += countNewlines(bytes.substr(0, count));
  lineStart_ = taken_ += static_cast<int64_t>(count);
  bytes.remove_prefix(count);
}

std::optional<MatchedLine> LineMatcher::take(bool ended) {
  std::optional<std::string> text = returned_ ? std::nullopt : match(ended);
  if (!text) return std::nullopt;
  returned_ = true;
  return MatchedLine{std::move(*text), number_, lineStart_};
}

std::optional<MatchedLine> LineMatcher::endLine() {
  std::optional<MatchedLine> line = take(true);
  ++number_;
  reset();
  return line;
}

void LineMatcher::dropStartOfLine() {
  const size_t dropped = line_.size() - kKeptOfLine;
  line_.erase(0, dropped);
  exactEnd_ -= dropped;
  shownEnd_ -= std::min(shownEnd_, dropped);
  drawing_.erase(0, drawing_.size() - std::min(drawing_.size(), kKeptOfLine));
}

void LineMatcher::reset() {
  lineStart_ = taken_;
  returned_ = false;
  line_.clear();
  drawing_.clear();
  matchingDrawing_.reset();
  plain_ = true;
  exactEnd_ = shownEnd_ = 0;
  exact_.restart();
  shown_.restart();
}

void LineMatcher::add(std::string_view bytes) {
  line_ += bytes;
  plain_ = plain_ && std::ranges::all_of(bytes, [](char byte) { return isPlain(byte); });
}

std::optional<std::string> LineMatcher::match(bool ended) {
  const std::string_view line = settled(line_, ended);
  if (exactEnd_ < line.size()) exact_.feed(line.substr(std::exchange(exactEnd_, line.size())));
  if (matches(exact_, line, ended)) return std::string(line);
  if (plain_) return std::nullopt;
  searchShown(line, ended);
  if (matchingDrawing_) return matchingDrawing_;
  if (!drawing_.empty() && matches(shown_, drawing_, ended)) return drawing_;
  return std::nullopt;
}

void LineMatcher::searchShown(std::string_view line, bool ended) {
  while (shownEnd_ < line.size() && !matchingDrawing_) {
    const std::string_view rest = line.substr(shownEnd_);
    if (rest.front() == '\033') {
      const size_t length = escapeLength(rest);
      if (length == rest.size() && !ended) return;  // More of it may come.
      shownEnd_ += length;
    } else if (rest.front() == '\r') {
      if (matches(shown_, drawing_, true)) matchingDrawing_ = drawing_;
      drawing_.clear();
      shown_.restart();
      ++shownEnd_;
    } else {
      const std::string_view ascii(
          rest.begin(), std::ranges::find_if_not(rest, [](char byte) { return isPlain(byte); }));
      const Character other = ascii.empty() ? firstCharacter(rest) : Character{ascii, 0};
      const std::string_view text = other.codePoint < 0 ? "\uFFFD" : other.bytes;
      shown_.feed(text);
      drawing_ += text;
      shownEnd_ += other.bytes.size();
    }
  }
}

bool LineMatcher::matches(PatternSearch& search, std::string_view text, bool ended) {
  return search.found(ended) && (!slow_ || slow_->foundIn(text, ended));
}

}  // namespace bg
