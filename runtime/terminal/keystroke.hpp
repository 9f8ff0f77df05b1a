#pragma once

#include <cstdint>
#include <string_view>

namespace bg {

/// A key with its modifiers. Its bytes depend on the modes of the terminal that it is pressed on.
struct Keystroke {
  enum class Name {
    Character,
    Function,
    Enter,
    Tab,
    Backspace,
    Escape,
    Up,
    Down,
    Left,
    Right,
    Insert,
    Delete,
    Home,
    End,
    PageUp,
    PageDown
  };

  Name name = Name::Character;
  int32_t number = 0;  ///< A Character's code point, or which Function key.
  bool control = false;
  bool alt = false;
  bool shift = false;
};

/// Reads "q", "Enter", "pgdn", "F5", "C-c", "Ctrl+C", "^C", "M-x" or "S-Tab". Throws UsageError.
Keystroke parseKeystroke(std::string_view text);

}  // namespace bg
