#include "runtime/wait/line_match.hpp"

#include <algorithm>
#include <array>
#include <clocale>

#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

// A longer line is searched through a sliding window.
constexpr size_t kLongestLine = size_t{64} * 1024;

std::string withoutEscapes(std::string_view bytes) {
  std::string plain;
  for (size_t at = 0; (at = bytes.find('\033')) != std::string_view::npos;) {
    plain += bytes.substr(0, at);
    bytes.remove_prefix(at + escapeLength(bytes.substr(at)));
  }
  return plain.append(bytes);
}

/// POSIX would read \d as a letter, and the wait would never end.
void refusePerlDigits(std::string_view expression) {
  for (size_t at = 0; (at = expression.find('\\', at)) != std::string_view::npos; at += 2) {
    if (!expression.substr(at).starts_with("\\d")) continue;
    throw UsageError(
        formatted("Cannot read the regular expression '{}': POSIX has no \\d. Write [0-9]",
                  visible(expression)));
  }
}

}  // namespace

LineMatch::LineMatch(const std::string& expression, size_t tasks, size_t wanted)
    : tasks_(tasks), wanted_(wanted) {
  refusePerlDigits(expression);
  std::setlocale(LC_CTYPE, "C.UTF-8");
  if (const int code = regcomp(&expression_, expression.c_str(), REG_EXTENDED | REG_NOSUB)) {
    std::array<char, 200> cause{};
    regerror(code, &expression_, cause.data(), cause.size());
    throw UsageError(formatted("Cannot read the regular expression '{}': {}", visible(expression),
                               cause.data()));
  }
}

LineMatch::~LineMatch() {
  regfree(&expression_);
}

bool LineMatch::test(const std::string& id, std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  if (testExactly(id, line)) return true;
  const auto isPlain = [](char byte) {
    return byte != '\033' && byte != '\r' && (byte & 0x80) == 0;
  };
  if (std::all_of(line.begin(), line.end(), isPlain)) return false;
  // What a person sees of it: no colours, and a new start at each carriage return.
  const std::string shown = validUtf8(withoutEscapes(line));
  const std::vector<std::string_view> versions = split(shown, '\r');
  return std::any_of(versions.begin(), versions.end(), [&](std::string_view version) {
    return version != line && testExactly(id, version);
  });
}

bool LineMatch::testExactly(const std::string& id, std::string_view line) {
  // A terminated copy, with its extent given so that a NUL does not end the search.
  std::string text(line);
  regmatch_t extent{0, static_cast<regoff_t>(text.size())};
  if (regexec(&expression_, text.c_str(), 1, &extent, REG_STARTEND) != 0) return false;
  lines_[id] = std::move(text);
  return true;
}

void LineMatch::write(const std::string& id, std::string_view bytes) {
  if (lines_.contains(id)) return;
  std::string& text = unfinished_[id];
  text += bytes;
  size_t start = 0;
  for (size_t end = 0; (end = text.find('\n', start)) != std::string::npos; start = end + 1) {
    if (test(id, std::string_view(text).substr(start, end - start))) return;
  }
  text.erase(0, start);
  if (text.size() > 2 * kLongestLine && !test(id, text)) text.erase(0, text.size() - kLongestLine);
}

void LineMatch::caughtUp(const std::string& id) {
  if (!lines_.contains(id) && !unfinished_[id].empty()) test(id, unfinished_[id]);
}

void LineMatch::skipped(const std::string& id, int64_t /*count*/) {
  unfinished_.erase(id);
}

void LineMatch::ended(const std::string& id) {
  if (!lines_.contains(id)) endedWithout_.push_back(id);
}

bool LineMatch::satisfied() const {
  return succeeded() || tasks_ - endedWithout_.size() < wanted_;
}

}  // namespace bg
