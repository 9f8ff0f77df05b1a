#pragma once

#include <fmt/core.h>

#include <string>

namespace bg {

std::string formatArguments(fmt::string_view pattern, fmt::format_args arguments);

/// fmt::format, with the header-only formatter compiled once instead of in every file.
template <typename... Arguments>
std::string formatted(fmt::format_string<const Arguments&...> pattern,
                      const Arguments&... arguments) {
#if FMT_VERSION >= 100000
  return formatArguments(pattern.get(), fmt::make_format_args(arguments...));
#else
  return formatArguments(pattern, fmt::make_format_args(arguments...));
#endif
}

}  // namespace bg
