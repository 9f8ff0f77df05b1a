#pragma once

#include <string>
#include <string_view>

// The forms in which a task's own text goes to a model without passing for ours.

namespace bg {

inline constexpr std::string_view kQuoteIndent = "\n| ";

/// Each line of `text` after kQuoteIndent.
std::string indentedAsData(std::string_view text);

/// The same, under a line that names it with `heading` and marks it as data.
std::string quotedAsData(std::string_view heading, std::string_view text);

/// One line of a notice's XML, with its newline.
std::string xmlElement(std::string_view name, std::string_view text);

}  // namespace bg
