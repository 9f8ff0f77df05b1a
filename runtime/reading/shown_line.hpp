#pragma once

#include <string>
#include <string_view>

#include "runtime/pattern/line_matcher.hpp"

// One line of output as plain text, of about `longest` bytes at most. An ellipsis marks each cut.

namespace bg {

std::string shownStart(std::string_view bytes, size_t longest);

/// For a line that `probe` matches: neither a redraw nor a cut hides the match. It resets `probe`.
std::string shownMatch(LineMatcher& probe, const std::string& bytes, size_t longest);

}  // namespace bg
