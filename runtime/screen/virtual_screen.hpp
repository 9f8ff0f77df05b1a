#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/terminal/keystroke.hpp"

struct VTerm;
struct VTermScreen;

namespace bg {

struct ScreenSize {
  int rows = 24;
  int columns = 80;

  bool operator==(const ScreenSize&) const = default;
};

/// A screen as the bytes that draw it. They are made from its cells, so none is the task's own.
struct Frame {
  std::vector<std::string> rows;
  std::string modes;  ///< Those that decide what the keyboard and the mouse send.
  std::string cursor;
  unsigned bells = 0;

  /// What turns a terminal that shows `shown` into one that shows this.
  [[nodiscard]] std::string changesFrom(const Frame& shown) const;
};

/// What a terminal would show for a task's output, kept by libvterm.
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

  /// Its lines, without trailing spaces and without the empty ones at the end.
  [[nodiscard]] std::string text() const;

  Frame frame();

 private:
  [[nodiscard]] std::string drawRow(int row, bool styled) const;
  std::string inputModes();

  std::unique_ptr<VTerm, void (*)(VTerm*)> terminal_;
  VTermScreen* cells_ = nullptr;
  ScreenSize size_;
  std::string partialCharacter_;
  std::string sent_;
  bool cursorVisible_ = true;
  int mouseMode_ = 0;
  unsigned bells_ = 0;
};

}  // namespace bg
