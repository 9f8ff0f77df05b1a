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
};

Json inputSchema(const std::vector<Parameter>& parameters);

/// The arguments of a call. One that is null counts as left out.
class Arguments {
 public:
  /// Throws UsageError for one that is unknown, missing or of the wrong type.
  Arguments(const std::vector<Parameter>& parameters, Json values);

  [[nodiscard]] std::optional<std::string> text(const char* name) const;
  [[nodiscard]] bool flag(const char* name, bool byDefault) const;

  /// A number among them counts as its digits. Throws UsageError for anything else.
  [[nodiscard]] std::optional<std::vector<std::string>> texts(const char* name) const;

  /// Throws UsageError unless it is a whole number from 1 to `most`.
  [[nodiscard]] std::optional<int64_t> positive(const char* name, int64_t most) const;

  /// Rounded down, and clamped.
  [[nodiscard]] std::optional<int64_t> count(const char* name, int64_t least, int64_t most) const;

  /// Throws UsageError unless it is a positive number of seconds.
  [[nodiscard]] std::optional<Millis> duration(const char* name) const;

  /// As duration, but 0 counts as left out.
  [[nodiscard]] std::optional<Millis> durationUnlessZero(const char* name) const {
    return memberOf(values_, name) == 0 ? std::nullopt : duration(name);
  }

 private:
  Json values_;
};

}  // namespace bg::mcp
