#include "runtime/process/env_syntax.hpp"

#include <algorithm>

#include "store/base/error.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

/// White space as Python has it, but for the end of a line.
bool isEnvBlank(const Character& character) {
  constexpr std::u32string_view kBlanks =
      U"\t\v\f\x1c\x1d\x1e\x1f \x85\xa0\x1680\x2028\x2029\x202f\x205f\x3000";
  const auto code = static_cast<char32_t>(character.codePoint);
  return kBlanks.find(code) != std::u32string_view::npos || (code >= 0x2000 && code <= 0x200a);
}

std::string withUnixLineEnds(std::string_view bytes) {
  std::string text;
  char previous = 0;
  for (const char byte : bytes) {
    if (byte != '\n' || previous != '\r') text += byte == '\r' ? '\n' : byte;
    previous = byte;
  }
  return text;
}

std::string withoutEnvEscapes(std::string_view text, char quote) {
  constexpr std::string_view kLetters = "\\'\"abfnrtv";
  constexpr std::string_view kMeanings = "\\'\"\a\b\f\n\r\t\v";
  const std::string_view letters = quote == '"' ? kLetters : kLetters.substr(0, 2);
  std::string value;
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t escape = text[at] == '\\' && at + 1 < text.size() ? letters.find(text[at + 1])
                                                                   : std::string_view::npos;
    value += escape == std::string_view::npos ? text[at] : kMeanings[escape];
    if (escape != std::string_view::npos) ++at;
  }
  return value;
}

class EnvParser {
 public:
  EnvParser(std::string_view text, std::string_view file) : rest_(text), file_(file) {}

  std::vector<EnvStatement> statements() {
    if (const size_t nul = rest_.find('\0'); nul != std::string_view::npos) {
      take(nul);
      refuse(line_, "it holds a NUL byte. Save the file as UTF-8");
    }
    std::vector<EnvStatement> all;
    for (skipBlanks(); !rest_.empty(); skipBlanks()) {
      if (rest_.starts_with("export") && rest_.size() > 6 &&
          isEnvBlank(firstCharacter(rest_.substr(6)))) {
        take(6);
        skipBlanks();
        if (atLineEnd()) refuse(line_, "a name is missing");
      }
      if (!atLineEnd() && !rest_.starts_with('#')) all.push_back(statement());
      take(rest_.find('\n'));
      take(1);
    }
    return all;
  }

 private:
  /// Leaves no more of the line than a comment.
  EnvStatement statement() {
    EnvStatement found{.line = line_};
    found.name = name();
    skipBlanks();
    if (rest_.starts_with('=')) {
      take(1);
      skipBlanks();
      found.value = rest_.starts_with('"') || rest_.starts_with('\'') ? quoted() : unquoted();
      skipBlanks();
    }
    if (atLineEnd() || rest_.starts_with('#')) return found;
    if (!found.value) refuse(found.line, "it is not NAME=VALUE. A comment starts with #");
    refuse(found.line, line_ == found.line
                           ? "text follows the closing quote"
                           : formatted("its quote runs on to line {}, and text follows it", line_));
  }

  std::string name() {
    if (rest_.starts_with('\'')) {
      const size_t end = rest_.find_first_of("'=", 1);
      if (end == std::string_view::npos || end == 1 || rest_[end] == '=')
        refuse(line_, "what is in quotes is not a name");
      return std::string(take(end + 1).substr(1, end - 1));
    }
    std::string word;
    while (!atLineEnd() && rest_[0] != '=' && rest_[0] != '#' && !isEnvBlank(firstCharacter(rest_)))
      word += take(firstCharacter(rest_).bytes.size());
    if (word.empty()) refuse(line_, "a name is missing");
    return word;
  }

  /// It ends at the first quote that follows no backslash, or else at the last.
  std::string quoted() {
    const char quote = rest_[0];
    size_t end = 0;
    for (size_t next = 0; (next = rest_.find(quote, end + 1)) != std::string_view::npos;) {
      end = next;
      if (rest_[end - 1] != '\\') break;
    }
    if (end == 0) refuse(line_, "its quote is never closed");
    return withoutEnvEscapes(take(end + 1).substr(1, end - 1), quote);
  }

  std::string unquoted() {
    std::string value;
    while (!atLineEnd()) {
      const std::string_view blanks = skipBlanks();
      if (atLineEnd() || (!blanks.empty() && rest_.starts_with('#'))) break;
      value.append(blanks).append(take(firstCharacter(rest_).bytes.size()));
    }
    return value;
  }

  std::string_view skipBlanks() {
    const std::string_view start = rest_;
    while (!rest_.empty() && isEnvBlank(firstCharacter(rest_)))
      take(firstCharacter(rest_).bytes.size());
    return start.substr(0, start.size() - rest_.size());
  }

  std::string_view take(size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    line_ += static_cast<int>(std::ranges::count(taken, '\n'));
    return taken;
  }

  [[nodiscard]] bool atLineEnd() const { return rest_.empty() || rest_.starts_with('\n'); }

  [[noreturn]] void refuse(int line, std::string_view cause) const {
    throw UsageError(
        formatted("Cannot read the env file {}, line {}: {}", visible(file_), line, cause));
  }

  std::string_view rest_;
  std::string_view file_;
  int line_ = 1;
};

/// Of the NAME of a $NAME that `text` starts with; else 0.
size_t bareNameLength(std::string_view text) {
  if (!text.starts_with('$')) return 0;
  const auto isOfName = [](unsigned char letter) {
    return letter == '_' || std::isalnum(letter) != 0;
  };
  return static_cast<size_t>(std::find_if_not(text.begin() + 1, text.end(), isOfName) -
                             text.begin()) -
         1;
}

}  // namespace

std::vector<EnvStatement> parseEnvFile(std::string_view bytes, std::string_view file) {
  const std::string text = withUnixLineEnds(withoutByteOrderMark(bytes));
  return EnvParser(text, file).statements();
}

std::string fillInVariables(std::string_view text, Dollars dollars,
                            const std::function<std::string(const VariableReference&)>& valueOf) {
  std::string filled;
  while (!text.empty()) {
    size_t length = 1;
    if (dollars == Dollars::AsInProject && text.starts_with("$$")) {
      text.remove_prefix(1);
    } else if (const size_t letters = dollars == Dollars::AsInProject ? bareNameLength(text) : 0;
               letters > 0) {
      filled += valueOf({.name = std::string(text.substr(1, letters)), .hasBraces = false});
      text.remove_prefix(letters + 1);
      continue;
    } else if (text.starts_with("${")) {
      length = std::min(text.find_first_of(":}"), text.size());
      const bool hasFallback = text.substr(length).starts_with(":-");
      const size_t end = hasFallback ? std::min(text.find('}', length), text.size()) : length;
      if (text.substr(end).starts_with('}')) {
        VariableReference reference{std::string(text.substr(2, length - 2))};
        if (hasFallback) reference.fallback = text.substr(length + 2, end - length - 2);
        filled += valueOf(reference);
        text.remove_prefix(end + 1);
        continue;
      }
      // No reference that starts before this could end either.
      length = end;
    }
    filled += text.substr(0, length);
    text.remove_prefix(length);
  }
  return filled;
}

}  // namespace bg
