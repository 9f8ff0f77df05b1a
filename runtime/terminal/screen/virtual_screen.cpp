#include "runtime/terminal/screen/virtual_screen.hpp"

#include <utf8proc.h>
#include <vterm.h>

#include <algorithm>
#include <array>
#include <utility>

#include "store/base/format.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

constexpr size_t kMostCharactersInCell = 6;

// libvterm writes past its array from the 17th on.
constexpr size_t kMostParameters = 16;

std::string utf8Of(int32_t codePoint) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  return {bytes.begin(), bytes.begin() + utf8proc_encode_char(codePoint, bytes.data())};
}

std::string textOf(const VTermGlyphInfo& glyph) {
  std::string text;
  for (size_t index = 0; index < kMostCharactersInCell && glyph.chars[index] != 0; ++index) {
    const auto codePoint = static_cast<int32_t>(glyph.chars[index]);
    const bool shows = utf8proc_codepoint_valid(codePoint) && !Character{{}, codePoint}.isControl();
    if (shows) text += utf8Of(codePoint);
  }
  return text.empty() ? " " : text;
}

Area areaOf(VTermRect rect) {
  return {{rect.start_row, rect.start_col}, {rect.end_row, rect.end_col}};
}

VirtualScreen& screenAt(void* self) {
  return *static_cast<VirtualScreen*>(self);
}

VTermKey vtermKeyOf(const Keystroke& key) {
  // From Name::Enter on.
  constexpr std::array kKeys{
      VTERM_KEY_ENTER, VTERM_KEY_TAB,  VTERM_KEY_BACKSPACE, VTERM_KEY_ESCAPE,  VTERM_KEY_UP,
      VTERM_KEY_DOWN,  VTERM_KEY_LEFT, VTERM_KEY_RIGHT,     VTERM_KEY_INS,     VTERM_KEY_DEL,
      VTERM_KEY_HOME,  VTERM_KEY_END,  VTERM_KEY_PAGEUP,    VTERM_KEY_PAGEDOWN};
  if (key.name == Keystroke::Name::Function) {
    return static_cast<VTermKey>(VTERM_KEY_FUNCTION(key.number));
  }
  return kKeys.at(static_cast<size_t>(key.name) - static_cast<size_t>(Keystroke::Name::Enter));
}

}  // namespace

std::string Frame::changesFrom(const Frame& shown) const {
  const bool whole = rows.size() != shown.rows.size();
  std::string changes = whole ? "\033[0m\033[2J" : "";
  for (size_t row = 0; row < rows.size(); ++row) {
    if (!whole && rows[row] == shown.rows[row]) continue;
    changes += formatted("\033[{}H\033[0m\033[2K{}", row + 1, rows[row]);
  }
  if (!changes.empty() || cursor != shown.cursor) changes = "\033[?25l" + changes + cursor;
  if (modes != shown.modes) changes += modes;
  if (bells != shown.bells && !whole) changes += '\a';
  return changes;
}

VirtualScreen::VirtualScreen(ScreenSize size)
    : terminal_(vterm_new(ScreenSize::kLongestSide, size.columns), vterm_free),
      size_(size),
      main_(size) {
  vterm_set_utf8(terminal_.get(), 1);
  vterm_output_set_callback(
      terminal_.get(),
      [](const char* bytes, size_t count, void* self) {
        screenAt(self).sent_.append(bytes, count);
      },
      this);
  // libvterm 0.3 keeps the table of rows that its state was made with, however the size grows.
  vterm_obtain_state(terminal_.get());
  vterm_set_size(terminal_.get(), size.rows, size.columns);
  listenToTerminal();
  vterm_state_reset(vterm_obtain_state(terminal_.get()), 1);
}

void VirtualScreen::listenToTerminal() {
  static constexpr VTermStateCallbacks kCallbacks{
      .putglyph =
          [](VTermGlyphInfo* glyph, VTermPos at, void* self) {
            VirtualScreen& screen = screenAt(self);
            screen.draw({at.row, at.col},
                        {textOf(*glyph), screen.style_, std::min(glyph->width, 2)});
            return 1;
          },
      .movecursor =
          [](VTermPos to, VTermPos, int, void* self) {
            VirtualScreen& screen = screenAt(self);
            const Position place{to.row, to.col};
            if (std::exchange(screen.lastPlace_, place) != place) screen.nextColumn_ = to.col;
            return 1;
          },
      .scrollrect =
          [](VTermRect rect, int up, int left, void* self) {
            VirtualScreen& screen = screenAt(self);
            // Less than whole rows comes back as a move and an erasure.
            if (left != 0 || rect.start_col > 0 || rect.end_col < screen.size_.columns) return 0;
            screen.grid().scroll(rect.start_row, rect.end_row, up, screen.style_.background);
            return 1;
          },
      .moverect =
          [](VTermRect to, VTermRect from, void* self) {
            screenAt(self).grid().copy(areaOf(from), areaOf(to).from);
            return 1;
          },
      .erase =
          [](VTermRect rect, int, void* self) {
            screenAt(self).grid().erase(areaOf(rect), screenAt(self).style_.background);
            return 1;
          },
      .initpen =
          [](void* self) {
            screenAt(self).style_ = {};
            screenAt(self).hasSideMargins_ = false;
            return 1;
          },
      .settermprop =
          [](VTermProp property, VTermValue* value, void* self) {
            VirtualScreen& screen = screenAt(self);
            if (property == VTERM_PROP_CURSORVISIBLE) screen.cursorVisible_ = value->boolean != 0;
            if (property == VTERM_PROP_MOUSE) screen.mouseMode_ = value->number;
            return 1;
          },
      .bell =
          [](void* self) {
            ++screenAt(self).bells_;
            return 1;
          }};
  vterm_state_set_callbacks(vterm_obtain_state(terminal_.get()), &kCallbacks, this);
}

std::string VirtualScreen::feed(std::string_view bytes) {
  while (const std::optional<OutputToken> token = splitter_.next(bytes)) {
    if (token->kind == OutputToken::Kind::Text) write(token->bytes);
    if (token->kind == OutputToken::Kind::Escape) obeyEscape(token->bytes);
    if (token->kind == OutputToken::Kind::Control) obeyControl(token->bytes);
  }
  return std::exchange(sent_, {});
}

void VirtualScreen::write(std::string_view bytes) {
  // libvterm would read ASCII that follows other text as UTF-8, even in the line-drawing set.
  const auto backToAscii = [](unsigned char one, unsigned char next) {
    return one > 0x7F && next <= 0x7F;
  };
  while (!bytes.empty()) {
    const auto last = std::ranges::adjacent_find(bytes, backToAscii) - bytes.begin();
    const std::string_view run = bytes.substr(0, static_cast<size_t>(last) + 1);
    vterm_input_write(terminal_.get(), run.data(), run.size());
    bytes.remove_prefix(run.size());
  }
}

void VirtualScreen::draw(Position at, ScreenCell cell) {
  if (cell.width < 1) return;
  if (at.column == 0 && lastPlace_.column > 0 && nextColumn_ + cell.width > size_.columns) {
    grid().markWrapped(at.row - 1);
  }
  lastPlace_ = at;
  nextColumn_ = at.column + cell.width;
  lastCell_ = cell;
  grid().put(at, std::move(cell));
}

void VirtualScreen::obeyEscape(const std::string& sequence) {
  if (sequence == "7") return setPrivateMode(1048, true);
  if (sequence == "8") return setPrivateMode(1048, false);
  if (sequence == "c") {
    alternate_.reset();
    saved_ = onMain_ = {};
    lastPlace_ = {};
    nextColumn_ = 0;
  }
  const bool doublesRow = sequence.starts_with('#') && sequence != "#8";
  if (!doublesRow && sequence.size() <= 2) write('\033' + sequence);
}

void VirtualScreen::obeyControl(std::string_view sequence) {
  const std::string_view leader = sequence.substr(0, sequence.find_first_not_of("<=>?"));
  sequence.remove_prefix(leader.size());
  const std::string_view parameters =
      sequence.substr(0, sequence.find_first_not_of("0123456789:;"));
  const std::string_view command = sequence.substr(parameters.size());
  const bool wellFormed = command.size() == 1 || (command.size() == 2 && command[0] < '0');
  if (leader.size() > 1 || !wellFormed) return;
  if (command == "m") return leader.empty() ? style_.apply(parameters) : void();
  std::vector<int> numbers = numbersIn(parameters, ';');
  if (command == "h" || command == "l") {
    // One at a time, since libvterm looks only at the first.
    for (const int mode : numbers) {
      if (leader == "?") setPrivateMode(mode, command == "h");
      if (leader.empty()) write(formatted("\033[{}{}", mode, command));
    }
    return;
  }
  if (leader.empty()) {
    if (command == "s" && !hasSideMargins_) return setPrivateMode(1048, true);
    if (command == "u") return setPrivateMode(1048, false);
    if (command == "b") return repeatLast(numbers[0]);
  }
  numbers.resize(std::min(numbers.size(), kMostParameters - 1));
  // 0 asks for the default, but libvterm takes it for a place before the first.
  std::vector<std::string> bounded;
  bounded.reserve(numbers.size());
  for (const int number : numbers) bounded.push_back(number == 0 ? "" : std::to_string(number));
  write(formatted("\033[{}{}{}", leader, joined(bounded, ";"), command));
}

void VirtualScreen::setPrivateMode(int mode, bool on) {
  if (mode == 1048 && on) {
    saved_ = cursor();
  } else if (mode == 1048) {
    restore(saved_);
  } else if (mode != 47 && mode != 1047 && mode != 1049) {
    if (mode == 69) hasSideMargins_ = on;
    write(formatted("\033[?{}{}", mode, on ? "h" : "l"));
  } else if (on && !alternate_) {
    onMain_ = cursor();
    alternate_.emplace(size_);
  } else if (!on && alternate_) {
    alternate_.reset();
    if (mode == 1049) restore(onMain_);
  }
}

/// libvterm would spin where there is no character to repeat.
void VirtualScreen::repeatLast(int count) {
  std::string text;
  const int room = (size_.columns - nextColumn_) / lastCell_.width;
  for (int left = std::min(std::max(count, 1), room); left > 0; --left) text += lastCell_.text;
  write(text);
}

VirtualScreen::Cursor VirtualScreen::cursor() const {
  VTermPos at{};
  vterm_state_get_cursorpos(vterm_obtain_state(terminal_.get()), &at);
  return {{at.row, at.col}, style_};
}

void VirtualScreen::restore(const Cursor& saved) {
  style_ = saved.style;
  // By steps, which mean the same in origin mode.
  const int down = saved.position.row - cursor().position.row;
  if (down != 0) write(formatted("\033[{}{}", std::abs(down), down > 0 ? "B" : "A"));
  write(formatted("\r\033[{}G", saved.position.column + 1));
}

void VirtualScreen::resize(ScreenSize size) {
  Cursor present = cursor();
  if (nextColumn_ >= size_.columns) present.position.column = size_.columns;
  present.position = grid().reflow(size, present.position);
  if (alternate_) onMain_.position = main_.reflow(size, onMain_.position);
  // libvterm would keep margins that lie outside the new size.
  write(hasSideMargins_ ? "\033[r\033[s" : "\033[r");
  size_ = size;
  vterm_set_size(terminal_.get(), size.rows, size.columns);
  restore(present);
}

std::string VirtualScreen::bytesOf(const Keystroke& key) {
  // libvterm would spell some control characters in a way that few programs read.
  if (key.name == Keystroke::Name::Character) return (key.alt ? "\033" : "") + utf8Of(key.number);
  const int modifiers = (key.control ? VTERM_MOD_CTRL : 0) | (key.alt ? VTERM_MOD_ALT : 0) |
                        (key.shift ? VTERM_MOD_SHIFT : 0);
  vterm_keyboard_key(terminal_.get(), vtermKeyOf(key), static_cast<VTermModifier>(modifiers));
  return std::exchange(sent_, {});
}

bool VirtualScreen::wantsBrackets() {
  vterm_keyboard_start_paste(terminal_.get());
  return !std::exchange(sent_, {}).empty();
}

std::string VirtualScreen::text() const {
  std::string text;
  for (int row = 0; row < size_.rows; ++row) text += grid().draw(row, false) + '\n';
  text.resize(text.find_last_not_of('\n') + 1);
  return text.empty() ? text : text + '\n';
}

std::string VirtualScreen::inputModes() {
  // libvterm tells these modes only by what it sends.
  const auto sends = [this](std::string_view start) {
    return std::exchange(sent_, {}).starts_with(start);
  };
  std::string modes;
  vterm_keyboard_key(terminal_.get(), VTERM_KEY_UP, VTERM_MOD_NONE);
  modes += sends("\033O") ? "\033[?1h" : "\033[?1l";
  vterm_keyboard_key(terminal_.get(), VTERM_KEY_KP_0, VTERM_MOD_NONE);
  modes += sends("\033O") ? "\033=" : "\033>";
  modes += wantsBrackets() ? "\033[?2004h" : "\033[?2004l";
  constexpr int kWheel = 4;
  vterm_mouse_button(terminal_.get(), kWheel, true, VTERM_MOD_NONE);
  modes += sends("\033[<") ? "\033[?1006h" : "\033[?1006l";
  constexpr std::array kMouseModes{"", "\033[?1000h", "\033[?1002h", "\033[?1003h"};
  return modes + "\033[?1000l\033[?1002l\033[?1003l" +
         kMouseModes.at(static_cast<size_t>(mouseMode_));
}

Frame VirtualScreen::frame() {
  const Position at = cursor().position;
  Frame frame{.modes = inputModes(),
              .cursor = formatted("\033[{};{}H{}", at.row + 1, at.column + 1,
                                  cursorVisible_ ? "\033[?25h" : ""),
              .bells = bells_};
  for (int row = 0; row < size_.rows; ++row) frame.rows.push_back(grid().draw(row, true));
  return frame;
}

}  // namespace bg
