#include "runtime/reading/shown_line.hpp"

#include <algorithm>

#include "runtime/output/plain.hpp"
#include "store/base/strings.hpp"
#include "store/base/utf8.hpp"

namespace bg {
namespace {

/// About `size` bytes of valid text from `from` on, in whole characters. An ellipsis marks each
/// cut.
std::string part(const std::string& text, size_t from, size_t size) {
  const size_t to = startOfCharacter(text, from + size);
  from = startOfCharacter(text, from);
  return (from > 0 ? "…" : "") + text.substr(from, to - from) + (to < text.size() ? "…" : "");
}

}  // namespace

std::string shownStart(std::string_view bytes, size_t longest) {
  return part(plainTextOfLine(bytes), 0, longest);
}

std::string shownMatch(LineMatcher& probe, const std::string& bytes, size_t longest) {
  const auto matches = [&probe](const std::string& line) {
    probe.reset();
    return probe.feed(line + '\n').has_value();
  };
  std::string text = plainTextOfLine(bytes);
  if (bytes.find('\r') != std::string::npos && !matches(text)) {
    const std::vector<std::string_view> drawings = split(bytes, '\r');
    const auto last =
        std::find_if(drawings.rbegin(), drawings.rend(),
                     [&](std::string_view drawing) { return matches(std::string(drawing)); });
    if (last != drawings.rend()) text = plainTextOfLine(*last);
  }
  if (text.size() <= longest) return text;
  const size_t step = longest / 4;
  size_t end = 0;
  probe.reset();
  for (; end < text.size() && !probe.unfinished(); end += step) {
    probe.feed(std::string_view(text).substr(end, step));
  }
  return part(text, end - std::min(end, 3 * step), longest);
}

}  // namespace bg
