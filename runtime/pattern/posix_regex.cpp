#include "runtime/pattern/posix_regex.hpp"

#include <array>

#include "store/base/text.hpp"

namespace bg {

UsageError badExpression(std::string_view expression, std::string_view cause) {
  constexpr size_t kMostQuoted = 200;
  return UsageError{formatted("Cannot read the regular expression '{}': {}",
                              visible(abbreviated(expression, kMostQuoted)), cause)};
}

PosixRegex::PosixRegex(const std::string& expression, std::string_view whole, bool ignoresCase) {
  const int flags = REG_EXTENDED | REG_NOSUB | (ignoresCase ? REG_ICASE : 0);
  if (const int code = regcomp(&compiled_, expression.c_str(), flags)) {
    std::array<char, 200> cause{};
    regerror(code, &compiled_, cause.data(), cause.size());
    throw badExpression(whole, cause.data());
  }
}

bool PosixRegex::foundIn(const std::string& text, bool ended) const {
  // With its extent given, a NUL does not end the search.
  regmatch_t extent{0, static_cast<regoff_t>(text.size())};
  return regexec(&compiled_, text.c_str(), 1, &extent, REG_STARTEND | (ended ? 0 : REG_NOTEOL)) ==
         0;
}

}  // namespace bg
