#pragma once

#include <deque>
#include <string>
#include <string_view>

namespace bg {

/// Turns output into the lines that a terminal would have been left with, as text that cannot act
/// on one. It follows what progress bars use: carriage return, backspace, erasing, and moving up,
/// down and along. Other escape sequences are dropped, and other control characters spelled out.
class PlainText {
 public:
  /// Takes the next bytes, cut anywhere. Returns the lines that a redraw can no longer reach.
  std::string feed(std::string_view bytes);

  /// Returns the lines above the cursor, for a reader who cannot wait for a possible redraw.
  std::string takeFinishedLines();

  /// Returns all that is left.
  std::string finish();

 private:
  void consume(bool moreMayCome);
  void obey(std::string_view escape);
  void put(char32_t character);
  void moveTo(size_t row);
  std::string take(size_t count);

  std::string unread_;
  std::deque<std::u32string> lines_{1};
  size_t row_ = 0;
  size_t column_ = 0;
};

/// All of `bytes` through a PlainText.
std::string plainText(std::string_view bytes);

/// The same for one line, which stays one even if it moves the cursor down.
std::string plainTextOfLine(std::string_view bytes);

}  // namespace bg
