#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

// JSON whose numbers read back as they were written. A double cannot promise that, so a number that
// is no 64-bit integer is held as a binary value, a type that JSON text has no other use for, with
// the number's characters as its bytes.

namespace bg {

/// `Json` is nlohmann::json or nlohmann::ordered_json. Gives null for text that is not JSON.
template <typename Json>
Json parseExactJson(std::string_view text);

/// On one line, with U+FFFD for bytes that are not UTF-8. A double gets its shortest form.
template <typename Json>
std::string exactJsonText(const Json& value);

}  // namespace bg
