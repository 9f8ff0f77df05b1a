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

/// Nearly all output is ruled out this many bytes at a time.
constexpr size_t kStride = 4 * sizeof(Block);

Block load(const char* bytes) {
  Block block;
  std::memcpy(&block, bytes, sizeof block);
  return block;
}

template <typename Test>
Block overStride(const char* bytes, const Test& test) {
  return test(bytes) | test(bytes + sizeof(Block)) | test(bytes + 2 * sizeof(Block)) |
         test(bytes + 3 * sizeof(Block));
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
    for (size_t index = 0; index < literal.at.size(); ++index) {
      literal.at.at(index) = std::min(index, text.size() - 1);
      literal.first.at(index) += static_cast<int8_t>(text[literal.at.at(index)] | kCaseBit);
    }
  }
}

inline Block Prefilter::Literal::has(size_t index, const char* bytes) const {
  return (load(bytes + at[index]) | kCaseBit) == first[index];
}

inline bool Prefilter::mayStartInStride(const char* bytes) const {
  Block found = overStride(bytes + 2, [](const char* block) { return load(block) == kEscape; });
  for (const Literal& literal : literals_) {
    found |= overStride(bytes, [&](const char* block) {
      return literal.has(0, block) & literal.has(1, block) & literal.has(2, block);
    });
  }
  return bytes[1] == kEscape || !isZero(found);
}

inline Block Prefilter::likelyStarts(const char* bytes) const {
  const Block cutAfterOne = load(bytes + 1) == kEscape;
  const Block cutAfterTwo = load(bytes + 2) == kEscape;
  Block found{};
  for (const Literal& literal : literals_) {
    found |= literal.has(0, bytes) &
             (cutAfterOne | (literal.has(1, bytes) & (cutAfterTwo | literal.has(2, bytes))));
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
  for (; at + kStride + 2 <= bytes.size(); at += kStride) {
    if (!mayStartInStride(bytes.data() + at)) continue;
    for (size_t block = at; block < at + kStride; block += sizeof(Block)) {
      const Block likely = likelyStarts(bytes.data() + block);
      if (isZero(likely)) continue;
      for (size_t lane = 0; lane < sizeof(Block); ++lane) {
        if (likely[lane] != 0 && startsWithLiteral(bytes.substr(block + lane))) return block + lane;
      }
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
