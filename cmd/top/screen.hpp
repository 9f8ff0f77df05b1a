#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cmd/cli/console.hpp"
#include "runtime/process/signals.hpp"
#include "store/base/file.hpp"

struct screen;

namespace bg {

struct Key {
  enum class Kind {
    Text,
    Up,
    Down,
    PageUp,
    PageDown,
    Home,
    End,
    Enter,
    Escape,
    Erase,
    Quit,
    Other
  };

  Kind kind = Kind::Other;
  char byte = 0;  ///< For Text.

  [[nodiscard]] bool is(char letter) const { return kind == Kind::Text && byte == letter; }
};

/// The terminal in full-screen mode, on ncurses. Destruction gives it back.
class Screen {
 public:
  /// Throws if standard input and output are not a terminal that can do this.
  Screen();
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen();

  /// Readable when takeKey() has something to do.
  [[nodiscard]] int descriptor() const { return events_.get(); }

  /// The next key, without waiting. It also adopts a new size; a signal to end reads as Quit.
  std::optional<Key> takeKey();

  [[nodiscard]] size_t rows() const;
  [[nodiscard]] size_t columns() const;

  /// Gives the terminal back until the next show(), which adopts the size that it has by then.
  static void suspend();

  void clear();

  /// Puts visible text into a cell `width` columns wide, cut to the cell and to the screen.
  void put(size_t row, size_t column, size_t width, std::string_view text,
           Colour colour = Colour::None, bool inverse = false) const;

  /// Sends the terminal what has changed.
  void show();

 private:
  SignalQueue signals_;
  Fd events_;
  ::screen* terminal_ = nullptr;
  bool coloured_ = false;
};

}  // namespace bg
