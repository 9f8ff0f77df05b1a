#include "store/base/format.hpp"

#include <fmt/format.h>

namespace bg {

std::string formatArguments(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

}  // namespace bg
