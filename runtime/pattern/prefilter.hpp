#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace bg {

/// Finds the few lines that are worth the automaton's time, by texts of which every match has one.
/// It compares sixteen places at once, in the vector types that GCC and Clang have on every CPU.
class Prefilter {
 public:
  /// Beyond this many, the automaton alone is as fast.
  static constexpr size_t kMostLiterals = 24;

  /// With no literals, every place is a candidate. `ignoresCase` concerns ASCII letters alone.
  explicit Prefilter(const std::vector<std::string>& literals = {}, bool ignoresCase = false);

  /// The first place where a literal stands, or where one starts and an escape code interrupts it,
  /// since the rest may follow that. The size of `bytes` if there is none.
  [[nodiscard]] size_t find(std::string_view bytes) const;

  using Block = int8_t __attribute__((vector_size(16)));

 private:
  struct Literal {
    std::string text;
    std::array<size_t, 3> at{};    ///< Of its first three bytes. A short one repeats its last.
    std::array<Block, 3> first{};  ///< Those bytes in lower case, each in every lane.

    [[nodiscard]] Block has(size_t index, const char* bytes) const;
  };

  [[nodiscard]] bool mayStartInStride(const char* bytes) const;
  [[nodiscard]] Block likelyStarts(const char* bytes) const;
  [[nodiscard]] bool startsWithLiteral(std::string_view bytes) const;

  std::vector<Literal> literals_;
  bool ignoresCase_;
};

int64_t countNewlines(std::string_view bytes);

}  // namespace bg
