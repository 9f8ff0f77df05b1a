#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "runtime/pattern/posix_regex.hpp"
#include "runtime/pattern/prefilter.hpp"
#include "store/base/text.hpp"

namespace bg {

/// A regular expression, in the syntax that toPosix() takes, as the steps of Thompson's automaton.
/// What a single character matches is left to the C library.
struct Pattern {
  enum class Action : uint8_t {
    Literal,  ///< Takes the character whose symbolOf() is the operand.
    Letter,   ///< Takes the ASCII letter whose small form is the operand, in either case.
    Set,      ///< Takes a character of sets[operand].
    Any,      ///< Takes any character.
    Assert,   ///< Goes on at the place that the operand names: one of ^ $ < > b B.
    Fork,     ///< Goes on, and also `operand` steps from here.
    Jump,     ///< Goes on `operand` steps from here.
  };
  struct Step {
    Action action;
    int32_t operand = 0;
  };

  /// Throws UsageError. Sets the process's LC_CTYPE to C.UTF-8.
  explicit Pattern(const std::string& expression);

  std::vector<Step> steps;  ///< To pass the last is to match.
  std::deque<PosixRegex> sets;
  Prefilter prefilter;

  /// The steps take any text for a back-reference, so that a match of theirs is only a candidate.
  bool hasBackReferences = false;
};

/// A character's code point or, for a byte that is not UTF-8, that byte negated.
int32_t symbolOf(const Character& character);

}  // namespace bg
