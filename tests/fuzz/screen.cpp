// Builds on: store_base bg::vterm bg::utf8proc runtime/terminal/keystroke.cpp
// Builds on: runtime/terminal/screen/grid.cpp runtime/terminal/screen/sequence_splitter.cpp
// Builds on: runtime/terminal/screen/style.cpp runtime/terminal/screen/virtual_screen.cpp
#include <algorithm>

#include "runtime/terminal/screen/virtual_screen.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "tests/fuzz/target.hpp"

namespace bg::fuzz {
namespace {

using namespace std::string_literals;

/// libvterm follows the cuts in two things: an accent that combines in the last column, and a
/// single shift (ESC N or ESC O).
bool cutsMayShow(std::string_view output) {
  bool mayCombine = false;
  forEachCharacter(output, [&](const Character& character) {
    const bool ideograph = character.codePoint >= 0x4E00 && character.codePoint <= 0x9FFF;
    mayCombine = mayCombine || (character.codePoint >= 0x300 && !ideograph);
  });
  return mayCombine || output.find_first_of("NO") != std::string_view::npos;
}

/// Output, in which a NUL and the byte after it stand for a change of size.
void checkScreen(const std::string& input) {
  VirtualScreen whole({6, 12});
  VirtualScreen pieced({6, 12});
  std::string written;
  bool sameAnswers = true;
  for (std::string_view output : split(input, '\0')) {
    if (output.data() != input.data() && !output.empty()) {
      const auto code = static_cast<unsigned char>(output.front());
      for (VirtualScreen* screen : {&whole, &pieced})
        screen->resize({2 + code / 16, 4 + code % 16});
      output.remove_prefix(1);
    }
    std::string answers;
    for (const char& byte : output) answers += pieced.feed({&byte, 1});
    sameAnswers = whole.feed(output) == answers && sameAnswers;
    written += output;
  }
  const std::string text = whole.text();
  require(isHarmless(text, "\n"), "a screen's text cannot act on a terminal");
  require(std::ranges::count(text, '\n') <= whole.size().rows, "the text fits the screen");
  if (cutsMayShow(written)) return;
  require(sameAnswers, "the answers are the same however the output is cut");
  require(whole.frame().changesFrom({}) == pieced.frame().changesFrom({}),
          "the screen is the same however the output is cut");
}

void checkKey(const std::string& name) {
  const auto key = accepted([&] { return parseKeystroke(name); });
  if (!key) return;
  VirtualScreen screen({2, 2});
  require(!screen.bytesOf(*key).empty(), "every key sends something");
  if (name.size() > 60 || trimmed(name) != name) return;
  const Keystroke withAlt = parseKeystroke("M-" + name);
  require(withAlt.alt && withAlt.name == key->name && withAlt.number == key->number &&
              withAlt.control == key->control && withAlt.shift == key->shift,
          "M- adds Alt and changes nothing else");
}

const Target kScreen("screen", checkScreen,
                     {"a line that wraps\r\n\033[1;38:5:208m日本\033[0m\t\033[3b\0005more"s,
                      "\033[?1049h\033[2;5r\033[3;4H\033[2L\033[P\033[4@\033M\033[6n\033[?1049l",
                      "\0337\033(0qx\033#6\033[?69h\033[2;8s\033[2S\033[1J\0338\033]0;t\a\033c"});

const Target kKeys("keys", checkKey,
                   {"q", "C-c", "Ctrl+Alt+Delete", "^[", "S-Tab", "F12", "M-é", "space"});

}  // namespace
}  // namespace bg::fuzz
