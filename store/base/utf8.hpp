#pragma once

#include <algorithm>
#include <string_view>

namespace bg {

/// The nearest offset, at or before `at`, where valid UTF-8 can be cut between characters.
inline size_t startOfCharacter(std::string_view text, size_t at) {
  while (at > 0 && at < text.size() && (text[at] & 0xC0) == 0x80) --at;
  return std::min(at, text.size());
}

}  // namespace bg
