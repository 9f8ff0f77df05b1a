#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Taking strings apart and putting them together, byte by byte.

namespace bg {

std::string_view trimmed(std::string_view text);
std::string lowerCase(std::string_view ascii);

/// The pieces between separators. A final separator ends the last piece and starts no other.
std::vector<std::string_view> split(std::string_view text, char separator);

std::string joined(const std::vector<std::string>& parts, std::string_view separator);

/// The whole of `text` as a decimal integer.
std::optional<int64_t> toInteger(std::string_view text);

}  // namespace bg
