#pragma once

#include <regex.h>

#include <string>
#include <string_view>

#include "store/base/error.hpp"

namespace bg {

/// The error for an expression that cannot be used.
UsageError badExpression(std::string_view expression, std::string_view cause);

/// An extended regular expression of the C library, which may take any time and memory.
class PosixRegex {
 public:
  /// Throws UsageError, which names `whole`, the expression that this is a part of.
  PosixRegex(const std::string& expression, std::string_view whole, bool ignoresCase = false);
  PosixRegex(const PosixRegex&) = delete;
  PosixRegex& operator=(const PosixRegex&) = delete;
  ~PosixRegex() { regfree(&compiled_); }

  /// `$` matches only if the text has `ended`.
  [[nodiscard]] bool foundIn(const std::string& text, bool ended = true) const;

 private:
  regex_t compiled_{};
};

}  // namespace bg
