#include "runtime/screen/virtual_screen.hpp"

#include <utf8proc.h>
#include <vterm.h>

#include <array>
#include <bit>
#include <utility>

#include "store/base/format.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

constexpr uint32_t kRightHalf = UINT32_MAX;  // The cell after a wide character.
constexpr std::string_view kPlainStyle = "\033[0m";

std::string utf8Of(int32_t codePoint) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  return {bytes.begin(), bytes.begin() + utf8proc_encode_char(codePoint, bytes.data())};
}

std::string textOf(const VTermScreenCell& cell) {
  std::string text;
  for (const uint32_t stored : cell.chars) {
    if (stored == 0) break;
    const auto codePoint = static_cast<int32_t>(stored);
    const bool shows = utf8proc_codepoint_valid(codePoint) && !Character{{}, codePoint}.isControl();
    if (shows) text += utf8Of(codePoint);
  }
  return text.empty() ? " " : text;
}

/// `base` is 30 for the foreground and 40 for the background.
std::string colourCode(const VTermColor& colour, int base) {
  if ((colour.type & VTERM_COLOR_DEFAULT_MASK) != 0) return "";
  if (VTERM_COLOR_IS_RGB(&colour)) {
    return formatted(";{};2;{};{};{}", base + 8, int{colour.rgb.red}, int{colour.rgb.green},
                     int{colour.rgb.blue});
  }
  const int index = colour.indexed.idx;
  if (index >= 16) return formatted(";{};5;{}", base + 8, index);
  return formatted(";{}", base + (index < 8 ? index : index - 8 + 60));
}

std::string styleOf(const VTermScreenCell& cell) {
  std::string style = "\033[0";
  if (cell.attrs.bold != 0) style += ";1";
  if (cell.attrs.italic != 0) style += ";3";
  if (cell.attrs.underline != 0) style += ";4";
  if (cell.attrs.blink != 0) style += ";5";
  if (cell.attrs.reverse != 0) style += ";7";
  if (cell.attrs.strike != 0) style += ";9";
  return style + colourCode(cell.fg, 30) + colourCode(cell.bg, 40) + 'm';
}

/// How many bytes at the end are the start of a character that goes on.
size_t partialLength(std::string_view bytes) {
  for (size_t length = 1; length <= std::min<size_t>(3, bytes.size()); ++length) {
    const auto needed = static_cast<size_t>(
        std::countl_one(static_cast<unsigned char>(bytes[bytes.size() - length])));
    if (needed != 1) return needed > length ? length : 0;
  }
  return 0;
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
    : terminal_(vterm_new(size.rows, size.columns), vterm_free), size_(size) {
  static constexpr VTermScreenCallbacks kCallbacks{
      .settermprop =
          [](VTermProp property, VTermValue* value, void* self) {
            auto& screen = *static_cast<VirtualScreen*>(self);
            if (property == VTERM_PROP_CURSORVISIBLE) screen.cursorVisible_ = value->boolean != 0;
            if (property == VTERM_PROP_MOUSE) screen.mouseMode_ = value->number;
            return 1;
          },
      .bell =
          [](void* self) {
            ++static_cast<VirtualScreen*>(self)->bells_;
            return 1;
          }};
  vterm_set_utf8(terminal_.get(), 1);
  vterm_output_set_callback(
      terminal_.get(),
      [](const char* bytes, size_t count, void* sent) {
        static_cast<std::string*>(sent)->append(bytes, count);
      },
      &sent_);
  cells_ = vterm_obtain_screen(terminal_.get());
  vterm_screen_set_callbacks(cells_, &kCallbacks, this);
  vterm_screen_enable_altscreen(cells_, 1);
  vterm_screen_reset(cells_, 1);
}

std::string VirtualScreen::feed(std::string_view bytes) {
  // libvterm loses a character that is split between two writes.
  const std::string all = partialCharacter_.append(bytes);
  const size_t whole = all.size() - partialLength(all);
  partialCharacter_ = all.substr(whole);
  vterm_input_write(terminal_.get(), all.data(), whole);
  return std::exchange(sent_, {});
}

void VirtualScreen::resize(ScreenSize size) {
  size_ = size;
  vterm_set_size(terminal_.get(), size.rows, size.columns);
}

std::string VirtualScreen::bytesOf(const Keystroke& key) {
  // libvterm would spell some control characters in a way that few programs read.
  if (key.name == Keystroke::Name::Character) return (key.alt ? "\033" : "") + utf8Of(key.number);
  const int modifiers = (key.control ? VTERM_MOD_CTRL : 0) | (key.alt ? VTERM_MOD_ALT : 0) |
                        (key.shift ? VTERM_MOD_SHIFT : 0);
  vterm_keyboard_key(terminal_.get(), vtermKeyOf(key), static_cast<VTermModifier>(modifiers));
  return std::exchange(sent_, {});
}

std::string VirtualScreen::drawRow(int row, bool styled) const {
  std::string drawn;
  std::string style(kPlainStyle);
  size_t worthDrawing = 0;
  for (int column = 0; column < size_.columns; ++column) {
    VTermScreenCell cell{};
    vterm_screen_get_cell(cells_, {row, column}, &cell);
    if (cell.chars[0] == kRightHalf) continue;
    if (std::string next = styled ? styleOf(cell) : style; next != style) {
      style = std::move(next);
      drawn += style;
    }
    const std::string text = textOf(cell);
    drawn += text;
    if (text != " " || style != kPlainStyle) worthDrawing = drawn.size();
  }
  drawn.resize(worthDrawing);
  return drawn;
}

std::string VirtualScreen::text() const {
  std::string text;
  for (int row = 0; row < size_.rows; ++row) text += drawRow(row, false) + '\n';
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
  vterm_keyboard_start_paste(terminal_.get());
  modes += sends("\033") ? "\033[?2004h" : "\033[?2004l";
  constexpr int kWheel = 4;
  vterm_mouse_button(terminal_.get(), kWheel, true, VTERM_MOD_NONE);
  modes += sends("\033[<") ? "\033[?1006h" : "\033[?1006l";
  constexpr std::array kMouseModes{"", "\033[?1000h", "\033[?1002h", "\033[?1003h"};
  return modes + "\033[?1000l\033[?1002l\033[?1003l" +
         kMouseModes.at(static_cast<size_t>(mouseMode_));
}

Frame VirtualScreen::frame() {
  VTermPos cursor{};
  vterm_state_get_cursorpos(vterm_obtain_state(terminal_.get()), &cursor);
  Frame frame{.modes = inputModes(),
              .cursor = formatted("\033[{};{}H{}", cursor.row + 1, cursor.col + 1,
                                  cursorVisible_ ? "\033[?25h" : ""),
              .bells = bells_};
  for (int row = 0; row < size_.rows; ++row) frame.rows.push_back(drawRow(row, true));
  return frame;
}

}  // namespace bg
