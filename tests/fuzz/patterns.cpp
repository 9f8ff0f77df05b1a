// Builds on: runtime_pattern
#include <regex.h>

#include <algorithm>

#include "runtime/pattern/line_matcher.hpp"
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

std::optional<std::string> firstMatch(const std::string& expression, std::string_view output,
                                      size_t piece) {
  LineMatcher matcher(expression);
  for (size_t at = 0; at < output.size(); at += piece) {
    if (auto line = matcher.feed(output.substr(at, piece))) return line;
  }
  return matcher.finish();
}

/// An expression on the first line, and then output.
void checkPattern(const std::string& input) {
  std::string output = input;
  const std::string expression = takeLine(output).c_str();  // NOLINT(*-cstr): as argv would end it.
  const auto pattern = accepted([&] { return std::make_shared<const Pattern>(expression); });
  // Back-references are left to the C library, in a process of their own.
  if (!pattern || (*pattern)->hasBackReferences || (*pattern)->steps.size() > 1000) return;

  require(firstMatch(expression, output, 1) == firstMatch(expression, output, output.size()),
          "a match is the same however the output is cut");

  const std::string line = takeLine(output);
  PatternSearch search(*pattern, kNever);
  search.feed(line);
  if (!isHarmless(line, "\t") || !suitsRegexec(expression, **pattern)) return;
  const PosixRegex oracle(expression, expression);
  require(search.found(true) == oracle.foundIn(line), "a line matches as it does for regexec");
}

const Target kPatterns("patterns", checkPattern,
                       {"^(ready|listening) on [0-9]+$\nlistening on 8080\n",
                        "\\<err(or)?\\b.*[^[:space:]]{2,3}\nan error: café\r\n",
                        "é\\w*\\B[a-f[:digit:]]|\\s\\S\\>\n10%\r\033[1;32méab1\033[0m\nlast"});

}  // namespace
}  // namespace bg::fuzz
