// Builds on: runtime_pattern
#include <regex.h>

#include <algorithm>

#include "runtime/pattern/line_matcher.hpp"
#include "runtime/pattern/syntax.hpp"
#include "tests/fuzz/target.hpp"

namespace bg::fuzz {
namespace {

/// glibc takes exponential time on repeats of repeats, and mistakes anchors next to a repeat.
bool suitsRegexec(const std::string& expression, const Pattern& pattern) {
  const auto repeats = std::ranges::count_if(expression, [](char letter) {
    return std::string_view("*+?{").find(letter) != std::string_view::npos;
  });
  const bool hasGroup = expression.find('(') != std::string::npos;
  int anchors = 0;
  bool atWord = false;
  for (const auto& [action, operand] : pattern.steps) {
    if (action != Pattern::Action::Assert) continue;
    ++anchors;
    atWord = atWord || (operand != '^' && operand != '$');
  }
  return isHarmless(expression) && pattern.steps.size() < 100 && repeats <= 3 && anchors <= 4 &&
         (repeats == 0 || anchors == 0 || (!hasGroup && !atWord));
}

/// Each matching line's number, offset and text.
using Matches = std::vector<std::tuple<int64_t, int64_t, std::string>>;

Matches allMatches(const std::string& expression, std::string_view output, size_t piece) {
  LineMatcher matcher(expression);
  Matches matches;
  const auto add = [&](const std::optional<MatchedLine>& line) {
    if (line) matches.emplace_back(line->number, line->offset, line->text);
    return line.has_value();
  };
  for (size_t at = 0; at < output.size(); at += piece) {
    for (std::string_view bytes = output.substr(at, piece); !bytes.empty();)
      add(matcher.next(bytes));
  }
  add(matcher.nextAtEnd());
  return matches;
}

/// An expression on the first line, and then output.
void checkPattern(const std::string& input) {
  std::string output = input;
  const std::string expression = takeLine(output).c_str();  // NOLINT(*-cstr): as argv would end it.
  const auto pattern = accepted([&] { return std::make_shared<const Pattern>(expression); });
  // Back-references are left to the C library, in a process of their own.
  if (!pattern || (*pattern)->hasBackReferences || (*pattern)->steps.size() > 1000) return;

  // A line that comes byte by byte goes to the automaton, so this also checks the prefilter.
  const Matches matches = allMatches(expression, output, 1);
  for (const size_t piece : {size_t{97}, output.size()}) {
    require(matches == allMatches(expression, output, piece),
            "matches are the same however the output is cut");
  }

  const std::string line = takeLine(output);
  PatternSearch search(*pattern, kNever);
  search.feed(line);
  const auto [posix, ignoresCase] = toPosix(expression);
  // The C library ignores case everywhere or nowhere, and takes some other letters for i, k and s.
  const auto folded = std::ranges::count(ignoresCase, true);
  const bool isAscii =
      std::ranges::all_of(posix + line, [](char byte) { return (byte & 0x80) == 0; });
  if (folded > 0 &&
      (folded < std::ssize(posix) || !isAscii || posix.find('\\') != std::string::npos))
    return;
  if (!isHarmless(line, "\t") || !suitsRegexec(posix, **pattern)) return;
  const PosixRegex oracle(posix, expression, folded > 0);
  require(search.found(true) == oracle.foundIn(line), "a line matches as it does for regexec");
}

const Target kPatterns(
    "patterns", checkPattern,
    {"^(ready|listening) on [0-9]+$\nlistening on 8080\n",
     std::string("(?i)(?:error|fatal)+?: \\d[^\\]\\s]\nFATAL: 42\nnothing, in a line that "
                 "is longer than what the prefilter takes at once, to be seen "
                 "here\nan e\033[1mRRor: 1x\n"),
     "\\A(?P<n>[\\w-.]+)(?i:ab)\\x2e[\\D]\\z\nx-yAB.z\n",
     "\\<err(or)?\\b.*[^[:space:]]{2,3}\nan error: café\r\n",
     "é\\w*\\B[a-f[:digit:]]|\\s\\S\\>\n10%\r\033[1;32méab1\033[0m\nlast"});

}  // namespace
}  // namespace bg::fuzz
