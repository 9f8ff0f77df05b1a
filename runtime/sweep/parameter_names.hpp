#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The names of a sweep's parameters, and how a command refers to them.

namespace bg {

inline constexpr std::string_view kParameterPrefix = "BG_PARAM_";

/// What all spellings of a name have in common: "Learning Rate" is learning_rate.
std::string parameterKey(std::string_view name);

/// BG_PARAM_LEARNING_RATE.
std::string parameterVariable(std::string_view name);

/// A name in braces, as in {lr} or {file/.}. It need not be a parameter's.
struct NameInBraces {
  size_t at = 0;
  std::string_view text;  ///< With its braces.
  std::string_view name;
  std::string_view part;  ///< As in the replacement strings: nothing, ".", "/", "//" or "/.".
};

/// The one that starts at `at`, if any. A shell's ${NAME} is none, nor is JSON or most code.
std::optional<NameInBraces> nameInBracesAt(std::string_view word, size_t at);
std::vector<NameInBraces> namesInBraces(std::string_view word);

/// The variables BG_PARAM_... that a script expands, unless it has a default for them.
std::vector<std::string> parameterVariablesIn(std::string_view script);

}  // namespace bg
