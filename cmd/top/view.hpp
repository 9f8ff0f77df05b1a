#pragma once

#include "cmd/top/board.hpp"
#include "cmd/top/screen.hpp"
#include "cmd/top/usage_meter.hpp"

namespace bg {

/// Draws a board: a title, the tasks, the selected task's output, and a line of keys.
class View {
 public:
  View(Screen& screen, Board& board) : screen_(screen), board_(board) {}

  void draw();

 private:
  void drawTitle();
  size_t heightOfList(size_t body);
  void scrollToSelection(size_t listed);
  size_t drawList(size_t height);
  void drawUnlisted(size_t row, size_t listed);
  size_t drawItems(ItemBrowser& browser, size_t height);
  void drawOutput(size_t top, size_t height);
  void drawText(std::string_view text, size_t top, size_t height);
  void drawFooter();
  void line(size_t row, std::string_view text, Colour colour = Colour::None, bool inverse = false);

  Screen& screen_;
  Board& board_;
  UsageMeter meter_;
  size_t firstListed_ = 0;
};

}  // namespace bg
