#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bg {

/// An expression in POSIX's extended syntax, with the GNU escapes.
struct PosixExpression {
  std::string text;
  std::vector<bool> ignoresCase;  ///< For each byte of the text.
};

/// Rewrites what people know from Perl and Python: `\d`, `\t`, `\x1b`, `\A` and `\z`, classes and
/// escapes inside brackets, `(?i)`, `(?:...)`, named groups and lazy repeats. Throws UsageError for
/// what has no equal, such as a look-ahead. Other mistakes are left for the parser to find.
PosixExpression toPosix(std::string_view expression);

/// The length of the `[:class:]`, `[.symbol.]` or `[=class=]` that `text` starts with, or 0.
size_t bracketTermLength(std::string_view text);

}  // namespace bg
