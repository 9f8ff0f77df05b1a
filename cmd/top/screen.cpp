#include "cmd/top/screen.hpp"

#include <curses.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <clocale>

#include "cmd/views/task_text.hpp"
#include "runtime/process/descriptors.hpp"
#include "store/base/error.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

constexpr int kFirstAnsiColour = 30;

Key keyOf(int code) {
  switch (code) {
    case KEY_UP:
      return {Key::Kind::Up};
    case KEY_DOWN:
      return {Key::Kind::Down};
    case KEY_PPAGE:
      return {Key::Kind::PageUp};
    case KEY_NPAGE:
      return {Key::Kind::PageDown};
    case KEY_HOME:
      return {Key::Kind::Home};
    case KEY_END:
      return {Key::Kind::End};
    case '\n':
    case KEY_ENTER:
      return {Key::Kind::Enter};
    case '\033':
      return {Key::Kind::Escape};
    case '\b':
    case '\177':
    case KEY_BACKSPACE:
      return {Key::Kind::Erase};
    default:
      return code >= ' ' && code <= 0xFF ? Key{Key::Kind::Text, static_cast<char>(code)} : Key{};
  }
}

bool terminalHungUp() {
  pollfd input{STDIN_FILENO, 0, 0};
  return poll(&input, 1, 0) > 0;
}

}  // namespace

Screen::Screen() : signals_(signalSet({SIGWINCH, SIGINT, SIGTERM, SIGHUP})) {
  if (isatty(STDIN_FILENO) == 0 || isatty(STDOUT_FILENO) == 0) {
    throw Error("The live view needs a terminal. For a list, use bg-status");
  }
  events_ = anyReadable({STDIN_FILENO, signals_.descriptor()}, "the terminal");
  std::setlocale(LC_CTYPE, "C.UTF-8");
  terminal_ = newterm(nullptr, stdout, stdin);
  if (terminal_ != nullptr && tigetstr("cup") == nullptr) {  // It cannot move its cursor.
    endwin();
    delscreen(std::exchange(terminal_, nullptr));
  }
  if (terminal_ == nullptr) {
    throw Error(formatted("Cannot draw on a terminal of type '{}'. Try TERM=xterm",
                          visible(environmentValue("TERM"))));
  }
  cbreak();
  noecho();
  keypad(stdscr, true);
  nodelay(stdscr, true);
  set_escdelay(50);
  curs_set(0);
  coloured_ = wantsColour(STDOUT_FILENO) && has_colors() && start_color() == OK &&
              use_default_colors() == OK;
  for (short colour = COLOR_RED; coloured_ && colour <= COLOR_CYAN; ++colour)
    init_pair(colour, colour, -1);
}

Screen::~Screen() {
  endwin();
  delscreen(terminal_);
}

std::optional<Key> Screen::takeKey() {
  while (const std::optional<int> number = signals_.take()) {
    if (*number != SIGWINCH) return Key{Key::Kind::Quit};
    winsize size{};
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0) resizeterm(size.ws_row, size.ws_col);
  }
  const int code = getch();
  if (code != ERR) return keyOf(code);
  return terminalHungUp() ? std::optional(Key{Key::Kind::Quit}) : std::nullopt;
}

size_t Screen::rows() const {
  return static_cast<size_t>(LINES);
}

size_t Screen::columns() const {
  return static_cast<size_t>(COLS);
}

void Screen::suspend() {
  endwin();
}

void Screen::clear() {
  erase();
}

void Screen::put(size_t row, size_t column, size_t width, std::string_view text, Colour colour,
                 bool inverse) const {
  if (row >= rows() || column >= columns()) return;
  attr_t style = inverse ? A_REVERSE : A_NORMAL;
  if (colour == Colour::Bold) style |= A_BOLD;
  if (colour == Colour::Faint) style |= A_DIM;
  const int pair =
      coloured_ && !inverse ? std::max(0, static_cast<int>(colour) - kFirstAnsiColour) : 0;
  attr_set(style, static_cast<short>(pair), nullptr);
  mvaddstr(static_cast<int>(row), static_cast<int>(column),
           padded(text, std::min(width, columns() - column)).c_str());
}

void Screen::show() {
  if (isendwin()) raise(SIGWINCH);
  refresh();
}

}  // namespace bg
