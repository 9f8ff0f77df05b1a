#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/terminal/keystroke.hpp"
#include "runtime/terminal/screen/grid.hpp"
#include "runtime/terminal/screen/sequence_splitter.hpp"

struct VTerm;

namespace bg {

/// A screen as the bytes that draw it. They are made from its cells, so none is the task's own.
struct Frame {
  std::vector<std::string> rows;
  std::string modes;  ///< Those that decide what the keyboard and the mouse send.
  std::string cursor;
  unsigned bells = 0;

  /// What turns a terminal that shows `shown` into one that shows this.
  [[nodiscard]] std::string changesFrom(const Frame& shown) const;
};

/// What a terminal would show for a task's output.
///
/// libvterm moves the cursor and keeps the modes. The cells, their styles, the saved cursor and the
/// alternate screen are kept here, since it loses or mistakes some of each. It is given only
/// sequences within the bounds that it assumes.
class VirtualScreen {
 public:
  explicit VirtualScreen(ScreenSize size);
  VirtualScreen(const VirtualScreen&) = delete;
  VirtualScreen& operator=(const VirtualScreen&) = delete;

  /// Takes the next output, cut anywhere. Returns the terminal's answers to questions in it.
  std::string feed(std::string_view bytes);

  [[nodiscard]] ScreenSize size() const { return size_; }
  void resize(ScreenSize size);

  /// What the terminal sends for a key.
  std::string bytesOf(const Keystroke& key);

  /// Whether the program has asked for bracketed paste.
  bool wantsBrackets();

  /// Its lines, without trailing spaces and without the empty ones at the end.
  [[nodiscard]] std::string text() const;

  Frame frame();

 private:
  struct Cursor {
    Position position;
    Style style;
  };

  void listenToTerminal();
  void write(std::string_view bytes);
  void obeyEscape(const std::string& sequence);
  void obeyControl(std::string_view sequence);
  void setPrivateMode(int mode, bool on);
  void draw(Position at, ScreenCell cell);
  void repeatLast(int count);

  [[nodiscard]] Cursor cursor() const;
  void restore(const Cursor& saved);
  Grid& grid() { return alternate_ ? *alternate_ : main_; }
  [[nodiscard]] const Grid& grid() const { return alternate_ ? *alternate_ : main_; }
  std::string inputModes();

  std::unique_ptr<VTerm, void (*)(VTerm*)> terminal_;
  ScreenSize size_;
  SequenceSplitter splitter_;
  Grid main_;
  std::optional<Grid> alternate_;
  Style style_;
  Cursor saved_;
  Cursor onMain_;       ///< While the alternate screen is shown.
  Position lastPlace_;  ///< Of the last character, or of the cursor if it has moved on since.
  int nextColumn_ = 0;  ///< Unlike the cursor, it passes the last column.
  ScreenCell lastCell_{.text = ""};
  bool hasSideMargins_ = false;
  std::string sent_;
  bool cursorVisible_ = true;
  int mouseMode_ = 0;
  unsigned bells_ = 0;
};

}  // namespace bg
