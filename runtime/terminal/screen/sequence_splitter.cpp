#include "runtime/terminal/screen/sequence_splitter.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "store/base/text.hpp"

namespace bg {
namespace {

constexpr char kEscapeByte = '\033';
constexpr size_t kLongestControlSequence = 4096;

/// How many bytes at the end are the start of a character that goes on.
size_t partialLength(std::string_view bytes) {
  for (size_t length = 1; length <= std::min<size_t>(3, bytes.size()); ++length) {
    const auto needed = static_cast<size_t>(
        std::countl_one(static_cast<unsigned char>(bytes[bytes.size() - length])));
    if (needed != 1) return needed > length && needed <= 4 ? length : 0;
  }
  return 0;
}

/// Valid UTF-8 without C1 controls, to which libvterm gives a negative width.
std::string drawable(std::string bytes) {
  if (std::ranges::all_of(bytes, [](unsigned char byte) { return byte < 0x7F; })) return bytes;
  std::string text;
  forEachCharacter(bytes, [&](const Character& character) {
    if (character.codePoint < 0) {
      text += "\uFFFD";
    } else if (character.codePoint < 0x7F || character.codePoint >= 0xA0) {
      text += character.bytes;
    }
  });
  return text;
}

}  // namespace

std::optional<OutputToken> SequenceSplitter::next(std::string_view& output) {
  while (!output.empty()) {
    if (state_ == State::Text && output.front() != kEscapeByte) return takeText(output);
    const char byte = output.front();
    output.remove_prefix(1);
    if (std::optional<OutputToken> token = takeInSequence(byte)) return token;
  }
  return std::nullopt;
}

std::optional<OutputToken> SequenceSplitter::takeText(std::string_view& output) {
  const std::string_view run = output.substr(0, output.find(kEscapeByte));
  output.remove_prefix(run.size());
  std::string text = std::exchange(unfinished_, {}).append(run);
  const size_t whole = text.size() - partialLength(text);
  unfinished_ = text.substr(whole);
  text.resize(whole);
  return OutputToken{OutputToken::Kind::Text, drawable(std::move(text))};
}

std::optional<OutputToken> SequenceSplitter::takeInSequence(char byte) {
  const auto enter = [this](State state) {
    state_ = state;
    unfinished_.clear();
    return std::nullopt;
  };
  const auto code = static_cast<unsigned char>(byte);
  if (byte == kEscapeByte) return enter(State::Escape);
  if (byte == '\030' || byte == '\032') return enter(State::Text);  // CAN and SUB cancel.
  if (state_ == State::String) return enter(byte == '\a' ? State::Text : State::String);
  if (code < ' ') return OutputToken{OutputToken::Kind::Text, {byte}};
  if (code > '~') return std::nullopt;
  const bool isEscape = state_ == State::Escape;
  if (isEscape && unfinished_.empty()) {
    if (byte == '[') return enter(State::Control);
    if (std::string_view("]PX^_").find(byte) != std::string_view::npos) return enter(State::String);
  }
  if (unfinished_.size() <= kLongestControlSequence) unfinished_ += byte;
  if (byte < (isEscape ? '0' : '@')) return std::nullopt;
  if (unfinished_.size() > kLongestControlSequence) return enter(State::Text);
  state_ = State::Text;
  return OutputToken{isEscape ? OutputToken::Kind::Escape : OutputToken::Kind::Control,
                     std::exchange(unfinished_, {})};
}

std::vector<int> numbersIn(std::string_view parameters, char separator) {
  std::vector<int> numbers{0};
  for (const char byte : parameters) {
    if (byte == separator) numbers.push_back(0);
    if (byte >= '0' && byte <= '9')
      numbers.back() = std::min(numbers.back() * 10 + byte - '0', 9999);
  }
  return numbers;
}

}  // namespace bg
