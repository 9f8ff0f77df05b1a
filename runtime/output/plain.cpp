#include "runtime/output/plain.hpp"

#include <utf8proc.h>

#include <array>

#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

// The size of the screen. They bound the memory, whatever the task prints.
constexpr size_t kRedrawableLines = 100;
constexpr size_t kRedrawableColumns = size_t{64} * 1024;
constexpr size_t kLongestEscape = 4096;
constexpr int64_t kLongestMove = 1000;

void appendShown(std::string& text, char32_t character) {
  if (character == '\t' || (character >= ' ' && character <= '~')) {
    text += static_cast<char>(character);
    return;
  }
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto length = utf8proc_encode_char(static_cast<int32_t>(character), bytes.data());
  text += visible({reinterpret_cast<const char*>(bytes.data()), static_cast<size_t>(length)});
}

}  // namespace

std::string PlainText::feed(std::string_view bytes) {
  unread_ += bytes;
  consume(true);
  std::string text = take(row_ - std::min(row_, kRedrawableLines));
  if (lines_[row_].size() > kRedrawableColumns) {
    text += take(row_);
    for (const char32_t character : std::exchange(lines_.front(), {})) appendShown(text, character);
    column_ = 0;
  }
  return text;
}

std::string PlainText::takeFinishedLines() {
  return take(row_);
}

std::string PlainText::finish() {
  consume(false);
  while (lines_.size() > row_ + 1 && lines_.back().empty()) lines_.pop_back();
  moveTo(lines_.size() - 1);
  std::string text = take(row_);
  for (const char32_t character : lines_.front()) appendShown(text, character);
  *this = {};
  return text;
}

void PlainText::consume(bool moreMayCome) {
  std::string_view bytes = unread_;
  while (!bytes.empty()) {
    if (bytes[0] == '\033') {
      const size_t length = escapeLength(bytes.substr(0, kLongestEscape));
      if (moreMayCome && length == bytes.size() && length < kLongestEscape) break;
      obey(bytes.substr(0, length));
      bytes.remove_prefix(length);
      continue;
    }
    const Character character = firstCharacter(bytes);
    const bool valid = character.codePoint >= 0;
    if (!valid && moreMayCome &&
        utf8proc_utf8class[static_cast<unsigned char>(bytes[0])] > std::ssize(bytes)) {
      break;
    }
    put(valid ? static_cast<char32_t>(character.codePoint) : U'\uFFFD');
    bytes.remove_prefix(character.bytes.size());
  }
  unread_.erase(0, unread_.size() - bytes.size());
}

void PlainText::obey(std::string_view escape) {
  if (!escape.starts_with("\033[") || escape.size() < 3) return;
  const int64_t number = toInteger(escape.substr(2, escape.size() - 3)).value_or(0);
  const auto count = static_cast<size_t>(std::clamp<int64_t>(number, 1, kLongestMove));
  const char command = escape.back();
  std::u32string& line = lines_[row_];
  if (command == 'K' && number == 1) {
    std::fill_n(line.begin(), std::min(column_ + 1, line.size()), U' ');
  } else if (command == 'K' || (command == 'J' && number == 0)) {
    line.resize(number == 0 ? std::min(column_, line.size()) : 0);
    if (command == 'J') lines_.resize(row_ + 1);
  }
  if (command == 'A' || command == 'F') moveTo(row_ - std::min(row_, count));
  if (command == 'B' || command == 'E') moveTo(std::min(row_ + count, lines_.size()));
  if (command == 'E' || command == 'F') column_ = 0;
  if (command == 'C') column_ = std::min(column_ + count, line.size() + kLongestMove);
  if (command == 'D') column_ -= std::min(column_, count);
  if (command == 'G') column_ = count - 1;
}

void PlainText::put(char32_t character) {
  if (character == '\n' || character == '\r') {
    column_ = 0;
    if (character == '\n') moveTo(row_ + 1);
  } else if (character == '\b') {
    column_ -= std::min<size_t>(column_, 1);
  } else if (character != '\a') {
    std::u32string& line = lines_[row_];
    if (line.size() <= column_) line.resize(column_ + 1, U' ');
    line[column_++] = character;
  }
}

void PlainText::moveTo(size_t row) {
  row_ = row;
  if (lines_.size() <= row_) lines_.resize(row_ + 1);
}

std::string PlainText::take(size_t count) {
  std::string text;
  for (; count > 0; --count, --row_) {
    for (const char32_t character : lines_.front()) appendShown(text, character);
    text += '\n';
    lines_.pop_front();
  }
  return text;
}

std::string plainText(std::string_view bytes) {
  constexpr size_t kPiece = size_t{64} * 1024;
  PlainText plain;
  std::string text;
  for (size_t at = 0; at < bytes.size(); at += kPiece) text += plain.feed(bytes.substr(at, kPiece));
  return text + plain.finish();
}

std::string plainTextOfLine(std::string_view bytes) {
  if (std::ranges::all_of(bytes, [](char byte) { return byte >= ' ' && byte <= '~'; }))
    return std::string(bytes);
  std::string text = plainText(bytes);
  std::ranges::replace(text, '\n', ' ');
  return text;
}

}  // namespace bg
