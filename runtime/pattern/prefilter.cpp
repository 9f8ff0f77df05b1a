#include "runtime/pattern/prefilter.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "store/base/strings.hpp"

namespace bg {
namespace {

using Block = Prefilter::Block;

constexpr int8_t kEscape = '\033';

/// Setting it makes a letter small. It also makes some other bytes alike, which costs only a look.
constexpr int8_t kCaseBit = 0x20;

Block load(const char* bytes) {
  Block block;
  std::memcpy(&block, bytes, sizeof block);
  return block;
}

bool isZero(Block block) {
  const auto halves = std::bit_cast<std::array<uint64_t, 2>>(block);
  return (halves[0] | halves[1]) == 0;
}

}  // namespace

Prefilter::Prefilter(const std::vector<std::string>& literals, bool ignoresCase)
    : ignoresCase_(ignoresCase) {
  for (const std::string& text : literals) {
    Literal& literal = literals_.emplace_back(Literal{ignoresCase ? lowerCase(text) : text});
    for (size_t at = 0; at < literal.first.size(); ++at) {
      if (at < text.size()) {
        literal.first.at(at) += static_cast<int8_t>(text[at] | kCaseBit);
      } else {
        literal.past.at(at) = ~Block{};
      }
    }
  }
}

inline Block Prefilter::likelyStarts(const char* bytes) const {
  const Block first = load(bytes) | kCaseBit;
  const Block second = load(bytes + 1) | kCaseBit;
  const Block third = load(bytes + 2) | kCaseBit;
  const Block cutAfterOne = load(bytes + 1) == kEscape;
  const Block cutAfterTwo = load(bytes + 2) == kEscape;
  Block found{};
  for (const Literal& literal : literals_) {
    const Block fromThird = (third == literal.first[2]) | literal.past[2] | cutAfterTwo;
    const Block fromSecond = ((second == literal.first[1]) & fromThird) | literal.past[1];
    found |= (first == literal.first[0]) & (fromSecond | cutAfterOne);
  }
  return found;
}

bool Prefilter::startsWithLiteral(std::string_view bytes) const {
  const auto same = [this](char wanted, char byte) {
    return wanted == (ignoresCase_ && byte >= 'A' && byte <= 'Z' ? byte | kCaseBit : byte);
  };
  return std::ranges::any_of(literals_, [&](const Literal& literal) {
    const auto [wanted, byte] = std::ranges::mismatch(literal.text, bytes, same);
    return wanted == literal.text.end() ||
           (byte != bytes.begin() && byte != bytes.end() && *byte == kEscape);
  });
}

size_t Prefilter::find(std::string_view bytes) const {
  if (literals_.empty()) return 0;
  size_t at = 0;
  for (; at + sizeof(Block) + 2 <= bytes.size(); at += sizeof(Block)) {
    const Block likely = likelyStarts(bytes.data() + at);
    if (isZero(likely)) continue;
    for (size_t lane = 0; lane < sizeof(Block); ++lane) {
      if (likely[lane] != 0 && startsWithLiteral(bytes.substr(at + lane))) return at + lane;
    }
  }
  while (at < bytes.size() && !startsWithLiteral(bytes.substr(at))) ++at;
  return at;
}

int64_t countNewlines(std::string_view bytes) {
  int64_t count = 0;
  while (bytes.size() >= sizeof(Block)) {
    const size_t blocks = std::min<size_t>(bytes.size() / sizeof(Block), INT8_MAX);
    Block counts{};
    for (size_t block = 0; block < blocks; ++block) {
      counts -= load(bytes.data() + block * sizeof(Block)) == '\n';  // True is -1.
    }
    for (size_t lane = 0; lane < sizeof(Block); ++lane) count += counts[lane];
    bytes.remove_prefix(blocks * sizeof(Block));
  }
  return count + std::ranges::count(bytes, '\n');
}

}  // namespace bg
