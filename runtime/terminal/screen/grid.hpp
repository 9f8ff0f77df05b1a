#pragma once

#include <deque>
#include <string>
#include <vector>

#include "runtime/terminal/screen/style.hpp"

namespace bg {

struct ScreenSize {
  static constexpr int kLongestSide = 1000;

  int rows = 24;
  int columns = 80;

  bool operator==(const ScreenSize&) const = default;
};

struct Position {
  int row = 0;
  int column = 0;

  bool operator==(const Position&) const = default;
};

/// From the first position up to, and without, the row and the column of the second.
struct Area {
  Position from;
  Position to;
};

struct ScreenCell {
  std::string text = " ";
  Style style;
  int width = 1;  ///< 2 for a wide character, and 0 for the cell that it also covers.

  bool operator==(const ScreenCell&) const = default;
};

/// The characters on a screen. A change of its size loses none of them. Whatever is asked of a
/// place outside it is ignored.
class Grid {
 public:
  explicit Grid(ScreenSize size) : size_(size), rows_(static_cast<size_t>(size.rows)) {}

  void put(Position at, ScreenCell cell);

  /// Says that the row's line goes on in the next row.
  void markWrapped(int row);

  void erase(Area area, CellColour background);
  void copy(Area source, Position destination);

  /// Moves the rows from `top` to before `bottom` up, or for a negative count down.
  void scroll(int top, int bottom, int count, CellColour background);

  /// Wraps the lines anew. Returns where the cursor is then, which may be given as just past the
  /// last column.
  Position reflow(ScreenSize size, Position cursor);

  /// Without the blanks at its end.
  [[nodiscard]] std::string draw(int row, bool styled) const;

 private:
  struct Row {
    std::vector<ScreenCell> cells;  ///< Those after the last are blank.
    bool wrapped = false;
  };

  [[nodiscard]] bool has(int row) const { return row >= 0 && row < size_.rows; }
  Row& rowAt(int row) { return rows_[static_cast<size_t>(row)]; }

  /// All rows, with those above the screen, at another width. Moves `cursor` along.
  std::deque<Row> rewrapped(size_t columns, Position& cursor);

  ScreenSize size_;
  std::deque<Row> rows_;     ///< A smaller screen may have pushed some out below.
  std::deque<Row> above_;    ///< What a larger screen would show as well.
  bool keepsAbove_ = false;  ///< Only a screen whose size has changed pays for that.
};

}  // namespace bg
