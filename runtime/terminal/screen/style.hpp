#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace bg {

struct CellColour {
  enum class Kind : uint8_t { Default, Indexed, Direct };

  Kind kind = Kind::Default;
  uint32_t value = 0;  ///< An index into the palette, or 0xRRGGBB.

  bool operator==(const CellColour&) const = default;
};

/// How a character is drawn.
struct Style {
  uint16_t attributes = 0;  ///< Bit N is the one that the parameter N turns on, such as 2 for dim.
  CellColour foreground;
  CellColour background;

  bool operator==(const Style&) const = default;

  /// Follows the parameters of a colour sequence (SGR), such as "1;38:5:208", however many.
  void apply(std::string_view parameters);

  /// The sequence that sets all of it.
  [[nodiscard]] std::string sequence() const;
};

}  // namespace bg
