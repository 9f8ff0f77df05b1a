#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

// The characters in a user's bytes, and the forms in which they stay text wherever they are shown.

namespace bg {

/// The first character of some bytes. A byte that is not UTF-8 is a character of its own.
struct Character {
  std::string_view bytes;
  int32_t codePoint = -1;  ///< Negative for a byte that is not UTF-8.

  /// Whether it would act on a terminal, or reorder or break its line, rather than be shown.
  [[nodiscard]] bool isControl() const;
};

/// `bytes` must not be empty.
Character firstCharacter(std::string_view bytes);

template <typename Visit>
void forEachCharacter(std::string_view bytes, const Visit& visit) {
  while (!bytes.empty()) {
    const Character character = firstCharacter(bytes);
    visit(character);
    bytes.remove_prefix(character.bytes.size());
  }
}

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

inline std::string_view withoutByteOrderMark(std::string_view text) {
  return text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

/// With U+FFFD for each byte that is not UTF-8.
std::string validUtf8(std::string_view bytes);

/// Safe for one line of a terminal: valid UTF-8, with control characters spelled as escapes.
std::string visible(std::string_view bytes);

/// The length of the terminal's escape sequence (ECMA-48) that `bytes` starts with.
size_t escapeLength(std::string_view bytes);

/// Safe for one line of XML 1.0 character data.
std::string xmlText(std::string_view bytes);

/// One line that a shell reads back as exactly these words.
std::string shellQuoted(const std::vector<std::string>& words);

/// The first `count` characters, the last of them an ellipsis if more follow.
std::string abbreviated(std::string_view text, size_t count);

/// For comparing text in any script without regard to letter case.
std::string caseFolded(std::string_view text);

/// What the JSON library says of bad input, fit for a message.
std::string jsonErrorText(const std::exception& error);

}  // namespace bg
