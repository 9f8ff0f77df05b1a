#include "runtime/sweep/parameter_names.hpp"

#include <algorithm>
#include <cctype>

#include "store/base/text.hpp"

namespace bg {
namespace {

bool isNameLetter(char letter) {
  const auto byte = static_cast<unsigned char>(letter);
  return byte >= 0x80 || std::isalnum(byte) != 0 || letter == '_';
}

}  // namespace

std::string parameterKey(std::string_view name) {
  constexpr int32_t kNoBreakSpace = 0xA0;
  std::string key;
  bool apart = false;
  const std::string folded = caseFolded(name);
  forEachCharacter(folded, [&](const Character& character) {
    const bool separates = !isNameLetter(character.bytes[0]) || character.bytes[0] == '_' ||
                           character.codePoint == kNoBreakSpace || character.isControl();
    if (!separates && apart && !key.empty()) key += '_';
    if (!separates) key += character.bytes;
    apart = separates;
  });
  return key;
}

std::string parameterVariable(std::string_view name) {
  std::string variable = std::string(kParameterPrefix) + parameterKey(name);
  for (char& letter : variable) {
    if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
  }
  return variable;
}

std::optional<NameInBraces> nameInBracesAt(std::string_view word, size_t at) {
  if (word[at] != '{' || word.substr(0, at).ends_with('$')) return std::nullopt;
  const size_t end = word.find_first_of("{}", at + 1);
  if (end == std::string_view::npos || word[end] != '}') return std::nullopt;
  const std::string_view inside = word.substr(at + 1, end - at - 1);
  const std::string_view name = inside.substr(0, inside.find_last_not_of("./") + 1);
  const std::string_view part = inside.substr(name.size());
  const bool isName = !name.empty() && isNameLetter(name.front()) &&
                      (isNameLetter(name.back()) || name.back() == ')') &&
                      std::ranges::all_of(name, [](char letter) {
                        return isNameLetter(letter) ||
                               std::string_view(" -.()").find(letter) != std::string_view::npos;
                      });
  if (!isName || (part.size() > 1 && part != "//" && part != "/.")) return std::nullopt;
  return NameInBraces{at, word.substr(at, end - at + 1), name, part};
}

std::vector<NameInBraces> namesInBraces(std::string_view word) {
  std::vector<NameInBraces> names;
  for (size_t at = 0; at < word.size(); ++at) {
    if (const auto found = nameInBracesAt(word, at)) names.push_back(*found);
  }
  return names;
}

std::vector<std::string> parameterVariablesIn(std::string_view script) {
  std::vector<std::string> variables;
  for (size_t at = 0; (at = script.find(kParameterPrefix, at + 1)) != std::string_view::npos;) {
    const bool inBraces = script.substr(0, at).ends_with("${");
    if (!inBraces && script[at - 1] != '$') continue;
    size_t end = at;
    while (end < script.size() &&
           (std::isalnum(static_cast<unsigned char>(script[end])) != 0 || script[end] == '_'))
      ++end;
    const std::string_view rest = script.substr(end);
    if (inBraces && (rest.starts_with(":-") || rest.starts_with('-'))) continue;
    variables.emplace_back(script.substr(at, end - at));
  }
  return variables;
}

}  // namespace bg
