#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bg {

/// A piece of a terminal's output, as ECMA-48 divides it.
struct OutputToken {
  enum class Kind {
    Text,     ///< Whole characters, and controls such as a line feed.
    Escape,   ///< What follows ESC, such as "7" or "(0".
    Control,  ///< What follows ESC [, such as "?25h".
  };

  Kind kind;
  std::string bytes;
};

/// Divides output that comes cut anywhere. Drops what draws nothing: titles, images and other
/// control strings, C1 controls, and sequences that are cancelled or far too long.
class SequenceSplitter {
 public:
  /// Takes bytes off `output` up to the end of the next token. Nothing once it is used up.
  std::optional<OutputToken> next(std::string_view& output);

 private:
  enum class State { Text, Escape, Control, String };

  std::optional<OutputToken> takeText(std::string_view& output);
  std::optional<OutputToken> takeInSequence(char byte);

  State state_ = State::Text;
  std::string unfinished_;  ///< A character or a sequence.
};

/// The numbers between separators, at least one. One that is missing is 0, and none is over 9999.
std::vector<int> numbersIn(std::string_view parameters, char separator);

}  // namespace bg
