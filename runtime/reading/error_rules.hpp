#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace bg {

/// A kind of line that tends to say why a program failed. The indented lines after one belong to
/// it.
struct ErrorRule {
  std::string_view expression;
  size_t spacing = 2;         ///< For each line that a rule of 2 gets, one of 1 gets two.
  bool endsTrace = false;     ///< The indented lines before it belong to it too.
  bool headsMessage = false;  ///< So does the next line, indented or not.
  bool isGuess = false;       ///< It counts only if no surer rule has found anything.
};

/// A line belongs to the first rule that it matches.
inline constexpr auto kErrorRules = std::to_array<ErrorRule>({
    // A test, by its name.
    {.expression = R"(\bFAIL(ED|URE)?\b|^\s*(not ok|✖|✗|✕|●) |\*\*\*Failed)", .spacing = 1},
    // A compiler's or a tool's diagnostic, with or without a code.
    {.expression =
         R"((?i:(^|[\s:])(error|fatal)( ?\[?[a-z]+\d+\]?)?:)|^(\w+ )?([Ee]rror |ERR!)|undefined reference|\*\*\* )"},
    // An exception, or an assertion.
    {.expression = R"(\w(Error|Exception)(: |$)|^E   |[Aa]ssertion.* failed)", .endsTrace = true},
    {.expression = R"(\bpanic(ked at|:))", .headsMessage = true},
    // The system's own words.
    {.expression =
         R"(Segmentation fault|core dumped|\bKilled\b|[Oo]ut of memory|No space left|Permission denied|No such file|: (command )?not found|already in use)",
     .spacing = 3},
    // A logger's level.
    {.expression = R"(\b(ERROR|FATAL|CRITICAL)\b|level"?[=:] ?"?(error|fatal))", .spacing = 3},
    {.expression =
         R"((?i)(^|\s)(error|failed|cannot|could not|unable to|denied|refused|timed out)([\s:,]|\.?$))",
     .isGuess = true},
});

/// What only seems to be an error: a warning, a test that passed, or a count of none.
inline constexpr std::string_view kNoError =
    R"((^|: )(warning|note):|\bPASSED\b|\.\.\. ok$|^\s*(ok|✓|✔) |(?i)^\W*(error|fail(ed|ure)?):\s+0$)";

}  // namespace bg
