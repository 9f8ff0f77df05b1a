#include "store/base/text.hpp"

#include <utf8proc.h>

#include <array>

#include "store/base/format.hpp"

namespace bg {
namespace {

constexpr std::string_view kReplacement = "\xEF\xBF\xBD";

std::string escapeOf(const Character& character) {
  switch (character.codePoint) {
    case '\n':
      return "\\n";
    case '\r':
      return "\\r";
    case '\t':
      return "\\t";
    default:
      break;
  }
  std::string escape;
  for (const char byte : character.bytes) {
    escape += formatted("\\x{:02x}", static_cast<unsigned char>(byte));
  }
  return escape;
}

std::string quotedWord(std::string_view word, bool isProgram) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@%=";
  // A shell takes a first word with '=' for an assignment, and zsh expands a leading '='.
  const bool special = isProgram ? word.find('=') != std::string_view::npos : word.starts_with('=');
  if (!word.empty() && !special && word.find_first_not_of(kPlain) == std::string_view::npos) {
    return std::string(word);
  }
  bool needsEscapes = false;
  std::string plain = "'";
  std::string escaped = "$'";
  forEachCharacter(word, [&](const Character& character) {
    plain += character.codePoint == '\'' ? "'\\''" : character.bytes;
    if (character.codePoint < 0 || character.isControl()) {
      needsEscapes = true;
      escaped += escapeOf(character);
    } else {
      if (character.codePoint == '\'' || character.codePoint == '\\') escaped += '\\';
      escaped += character.bytes;
    }
  });
  return (needsEscapes ? escaped : plain) + '\'';
}

}  // namespace

bool Character::isControl() const {
  const auto within = [this](int32_t low, int32_t high) {
    return codePoint >= low && codePoint <= high;
  };
  // C0, DEL and C1; line separators and bidirectional overrides; the two that XML forbids.
  return within(0, 0x1F) || within(0x7F, 0x9F) || within(0x2028, 0x202E) ||
         within(0x2066, 0x2069) || within(0xFFFE, 0xFFFF);
}

Character firstCharacter(std::string_view bytes) {
  utf8proc_int32_t codePoint = -1;
  const utf8proc_ssize_t length =
      utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(bytes.data()),
                       static_cast<utf8proc_ssize_t>(bytes.size()), &codePoint);
  if (length <= 0) return {bytes.substr(0, 1), -1};
  return {bytes.substr(0, static_cast<size_t>(length)), codePoint};
}

std::string validUtf8(std::string_view bytes) {
  std::string text;
  forEachCharacter(bytes, [&](const Character& character) {
    text += character.codePoint < 0 ? kReplacement : character.bytes;
  });
  return text;
}

std::string visible(std::string_view bytes) {
  std::string text;
  forEachCharacter(bytes, [&](const Character& character) {
    if (character.isControl()) {
      text += escapeOf(character);
    } else {
      text += character.codePoint < 0 ? kReplacement : character.bytes;
    }
  });
  return text;
}

std::string xmlText(std::string_view bytes) {
  std::string text;
  forEachCharacter(bytes, [&](const Character& character) {
    const int32_t code = character.codePoint;
    if (code == '<') {
      text += "&lt;";
    } else if (code == '>') {
      text += "&gt;";
    } else if (code == '&') {
      text += "&amp;";
    } else if (code == '\n' || code == '\r' || code == '\t') {
      text += formatted("&#{};", code);
    } else {
      text += visible(character.bytes);
    }
  });
  return text;
}

std::string shellQuoted(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) {
    line += line.empty() ? quotedWord(word, true) : ' ' + quotedWord(word, false);
  }
  return line;
}

std::string abbreviated(std::string_view text, size_t count) {
  std::string_view rest = text;
  size_t beforeLast = 0;
  for (size_t taken = 0; taken < count && !rest.empty(); ++taken) {
    beforeLast = text.size() - rest.size();
    rest.remove_prefix(firstCharacter(rest).bytes.size());
  }
  return rest.empty() ? std::string(text) : std::string(text.substr(0, beforeLast)) + "…";
}

std::string caseFolded(std::string_view text) {
  std::string folded;
  forEachCharacter(text, [&](const Character& character) {
    std::array<utf8proc_uint8_t, 4> bytes{};
    const utf8proc_ssize_t length =
        utf8proc_encode_char(utf8proc_tolower(character.codePoint), bytes.data());
    folded.append(bytes.begin(), bytes.begin() + length);
  });
  return folded;
}

std::string jsonErrorText(const std::exception& error) {
  constexpr size_t kMostQuoted = 300;  // It ends with the input's last token, however long.
  const std::string_view text = error.what();
  return visible(abbreviated(text.substr(text.find(' ') + 1), kMostQuoted));
}

size_t escapeLength(std::string_view bytes) {
  const auto after = [&](size_t index, char low, char high) {
    while (index < bytes.size() && bytes[index] >= low && bytes[index] <= high) ++index;
    return std::min(index + 1, bytes.size());
  };
  if (bytes.size() < 2) return bytes.size();
  if (bytes[1] == '[') return after(2, ' ', '?');
  if (std::string_view("]PX^_").find(bytes[1]) == std::string_view::npos) return after(1, ' ', '/');
  // A string ends at BEL, or at the next escape.
  const size_t end = std::min(bytes.find_first_of("\a\033", 2), bytes.size());
  return bytes.substr(end).starts_with('\a') ? end + 1 : end;
}

}  // namespace bg
