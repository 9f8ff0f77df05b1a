#include "runtime/terminal/keystroke.hpp"

#include <array>

#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

using KeyName = Keystroke::Name;

constexpr auto kKeyNames = std::to_array<std::pair<std::string_view, KeyName>>(
    {{"enter", KeyName::Enter},       {"return", KeyName::Enter},
     {"tab", KeyName::Tab},           {"backspace", KeyName::Backspace},
     {"bspace", KeyName::Backspace},  {"escape", KeyName::Escape},
     {"esc", KeyName::Escape},        {"up", KeyName::Up},
     {"down", KeyName::Down},         {"left", KeyName::Left},
     {"right", KeyName::Right},       {"insert", KeyName::Insert},
     {"delete", KeyName::Delete},     {"del", KeyName::Delete},
     {"home", KeyName::Home},         {"end", KeyName::End},
     {"pageup", KeyName::PageUp},     {"pgup", KeyName::PageUp},
     {"pagedown", KeyName::PageDown}, {"pgdn", KeyName::PageDown}});

constexpr auto kModifiers =
    std::to_array<std::pair<std::string_view, bool Keystroke::*>>({{"c-", &Keystroke::control},
                                                                   {"ctrl-", &Keystroke::control},
                                                                   {"ctrl+", &Keystroke::control},
                                                                   {"^", &Keystroke::control},
                                                                   {"m-", &Keystroke::alt},
                                                                   {"alt-", &Keystroke::alt},
                                                                   {"alt+", &Keystroke::alt},
                                                                   {"s-", &Keystroke::shift},
                                                                   {"shift-", &Keystroke::shift},
                                                                   {"shift+", &Keystroke::shift}});

bool takeModifier(std::string_view& text, Keystroke& key) {
  for (const auto& [prefix, modifier] : kModifiers) {
    if (text.size() <= prefix.size() || !lowerCase(text).starts_with(prefix)) continue;
    text.remove_prefix(prefix.size());
    key.*modifier = true;
    return true;
  }
  return false;
}

/// Shift and Ctrl become part of the character. False if no terminal has such a key.
bool takeCharacter(int32_t character, Keystroke& key) {
  const bool letter = character >= 'a' && character <= 'z';
  key.number = letter && (key.shift || key.control) ? character - 'a' + 'A' : character;
  if (!key.control) return character >= 0;
  const bool exists = key.number == ' ' || (key.number >= '@' && key.number <= '_');
  key.number &= 0x1F;
  return exists;
}

bool takeName(std::string_view text, Keystroke& key) {
  if (text.empty()) return false;
  if (const Character first = firstCharacter(text); first.bytes == text) {
    return takeCharacter(first.codePoint, key);
  }
  const std::string word = lowerCase(text);
  if (word == "space") return takeCharacter(' ', key);
  for (const auto& [spelling, name] : kKeyNames) {
    key.name = name;
    if (word == spelling) return true;
  }
  const int64_t number = toInteger(word.substr(1)).value_or(0);
  key.name = KeyName::Function;
  key.number = static_cast<int32_t>(number);
  return word[0] == 'f' && number >= 1 && number <= 12;
}

}  // namespace

Keystroke parseKeystroke(std::string_view text) {
  constexpr size_t kLongestName = 64;
  Keystroke key;
  std::string_view name = text.size() > 1 ? trimmed(text) : text;
  while (text.size() <= kLongestName && takeModifier(name, key)) {
  }
  if (text.size() <= kLongestName && takeName(name, key)) return key;
  throw UsageError(formatted(
      "'{}' is not a key. Give one character, or Enter, Tab, Space, Escape, Backspace, Delete, "
      "Insert, Up, Down, Left, Right, Home, End, PageUp, PageDown or F1 to F12, after any of C-, "
      "M- and S-",
      visible(abbreviated(text, kLongestName))));
}

}  // namespace bg
