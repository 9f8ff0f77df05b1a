#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cmd/agents/mcp/protocol.hpp"
#include "store/base/clock.hpp"

namespace bg::mcp {

/// One argument of a tool. Both its schema and its check are made from this.
struct Parameter {
  enum class Type { String, Boolean, Number, Strings };

  const char* name;
  Type type;
  std::string description;
  bool required = false;
  bool emptyCounts = false;  ///< Zero, or empty text, is a value of its own.
  bool mustBeList = false;   ///< One text could be meant as several.
};

Json inputSchema(const std::vector<Parameter>& parameters);

/// The arguments of a call. Some models fill in every one, so null, zero and empty count as left
/// out.
class Arguments {
 public:
  /// Throws UsageError for one that is unknown, missing or of the wrong type.
  Arguments(const std::vector<Parameter>& parameters, Json values);

  [[nodiscard]] std::optional<std::string> text(const char* name) const;
  [[nodiscard]] bool flag(const char* name, bool byDefault) const;

  /// The members of a list, or any other value alone, as text. Throws UsageError for a member that
  /// is neither text nor a number.
  [[nodiscard]] std::vector<std::string> texts(const char* name) const;

  /// As texts(), without the empty members that a model may put in a list that it does not need.
  [[nodiscard]] std::vector<std::string> filledTexts(const char* name) const;

  [[nodiscard]] bool wasEmpty(std::string_view name) const {
    return std::ranges::count(emptied_, name) > 0;
  }

  /// Throws UsageError unless it is a whole number from 1 to `most`.
  [[nodiscard]] std::optional<int64_t> positive(const char* name, int64_t most) const;

  /// Rounded down, and clamped.
  [[nodiscard]] std::optional<int64_t> count(const char* name, int64_t least, int64_t most) const;

  /// Throws UsageError unless it is a positive number of seconds.
  [[nodiscard]] std::optional<Millis> duration(const char* name) const;

 private:
  Json values_;
  std::vector<std::string_view> emptied_;
};

}  // namespace bg::mcp
