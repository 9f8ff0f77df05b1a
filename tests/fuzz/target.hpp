#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/base/error.hpp"

namespace bg::fuzz {

/// Defining one at namespace scope adds it to the suite.
struct Target {
  using Check = void (*)(const std::string& input);

  /// The fuzzer starts from the `seeds`.
  Target(const std::string& name, Check check, std::vector<std::string> seeds);
};

/// Unless the property holds, names it and aborts, so that the fuzzer saves the input.
void require(bool holds, std::string_view property);

/// Whether it is UTF-8 with no control character but those `allowed`.
bool isHarmless(std::string_view text, std::string_view allowed = "");

/// Removes the first line from `text`, and returns it without its end.
std::string takeLine(std::string& text);

/// What a parser returns, or nothing if it refuses properly: by a UsageError that is safe to print.
template <typename Parse>
auto accepted(const Parse& parse) -> std::optional<decltype(parse())> {
  try {
    return parse();
  } catch (const UsageError& error) {
    require(isHarmless(error.what()), "a refusal cannot act on a terminal");
    return std::nullopt;
  }
}

}  // namespace bg::fuzz
