#include "cmd/agents/mcp/arguments.hpp"

#include <cmath>

#include "cmd/agents/mcp/call_context.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg::mcp {
namespace {

/// As both JSON Schema and the JSON library name it.
std::string_view typeName(Parameter::Type type) {
  if (type == Parameter::Type::String) return "string";
  if (type == Parameter::Type::Strings) return "array";
  return type == Parameter::Type::Boolean ? "boolean" : "number";
}

bool isEmpty(const Json& value) {
  return value.is_null() || value == 0 || (value.is_string() && value.get<std::string>().empty()) ||
         (value.is_array() && value.empty());
}

/// Some hosts send every value as a string, and a model may give one text in place of a list.
Json inOwnType(const Parameter& parameter, const Json& value) {
  using enum Parameter::Type;
  if (parameter.type == String) return value.is_number() && value != 0 ? Json(value.dump()) : value;
  if (!value.is_string()) return value;
  const std::string text(trimmed(value.get<std::string>()));
  if (text.empty()) return nullptr;
  Json parsed = Json::parse(parameter.type == Strings ? text : lowerCase(text), nullptr, false);
  if (parsed.is_null() || parsed.type_name() == typeName(parameter.type)) return parsed;
  return parameter.type == Strings && !parameter.mustBeList ? Json::array({value}) : value;
}

}  // namespace

Json inputSchema(const std::vector<Parameter>& parameters) {
  Json schema{{"type", "object"}, {"additionalProperties", false}};
  for (const Parameter& parameter : parameters) {
    schema["properties"][parameter.name] = {{"type", typeName(parameter.type)},
                                            {"description", parameter.description}};
    if (parameter.type == Parameter::Type::Strings) {
      schema["properties"][parameter.name]["items"] = {{"type", "string"}};
    }
    if (parameter.required) schema["required"].push_back(parameter.name);
  }
  return schema;
}

Arguments::Arguments(const std::vector<Parameter>& parameters, Json values)
    : values_(std::move(values)) {
  if (!values_.is_object() && !values_.is_null()) {
    throw UsageError("The arguments must be an object");
  }
  std::vector<std::string> names;
  names.reserve(parameters.size());
  for (const Parameter& parameter : parameters) names.emplace_back(parameter.name);
  for (const auto& member : values_.items()) {
    if (member.key() == kContextArgument) continue;
    if (std::find(names.begin(), names.end(), member.key()) != names.end()) continue;
    throw UsageError(formatted("Unknown argument '{}'. Use: {}",
                               visible(abbreviated(member.key(), 80)), joined(names, ", ")));
  }
  for (const Parameter& parameter : parameters) {
    Json& value = values_[parameter.name];
    value = inOwnType(parameter, value);
    if (isEmpty(value) && !parameter.required && !parameter.emptyCounts) {
      if (!value.is_null()) emptied_.emplace_back(parameter.name);
      value = nullptr;
    }
    if (value.is_null() && parameter.required) {
      throw UsageError(formatted("The argument {} is required", parameter.name));
    }
    if (!value.is_null() && value.type_name() != typeName(parameter.type)) {
      throw UsageError(formatted("The argument {} must be {} {}", parameter.name,
                                 parameter.type == Parameter::Type::Strings ? "an" : "a",
                                 typeName(parameter.type)));
    }
  }
}

std::optional<std::string> Arguments::text(const char* name) const {
  const Json& value = memberOf(values_, name);
  return value.is_null() ? std::nullopt : std::optional(value.get<std::string>());
}

bool Arguments::flag(const char* name, bool byDefault) const {
  const Json& value = memberOf(values_, name);
  return value.is_null() ? byDefault : value.get<bool>();
}

std::vector<std::string> Arguments::texts(const char* name) const {
  const Json& values = memberOf(values_, name);
  // Not dump(), which may write an exponent.
  if (values.is_number())
    return {formatted("{:.{}f}", values.get<double>(),
                      values == std::trunc(values.get<double>()) ? 0 : 6)};
  if (values.is_boolean()) return {values.dump()};
  if (values.is_string()) return {values.get<std::string>()};
  std::vector<std::string> all;
  for (const Json& value : values) {
    if (!value.is_string() && !value.is_number()) {
      throw UsageError(formatted("Item {} of {} must be a string", all.size() + 1, name));
    }
    all.push_back(value.is_string() ? value.get<std::string>() : value.dump());
  }
  return all;
}

std::vector<std::string> Arguments::filledTexts(const char* name) const {
  std::vector<std::string> all = texts(name);
  std::erase(all, "");
  return all;
}

std::optional<int64_t> Arguments::positive(const char* name, int64_t most) const {
  const std::optional<int64_t> number = count(name, 1, most);
  if (number && memberOf(values_, name) != *number) {
    throw UsageError(
        formatted("The argument {} must be a whole number from 1 to {}, or left out", name, most));
  }
  return number;
}

std::optional<int64_t> Arguments::count(const char* name, int64_t least, int64_t most) const {
  const Json& value = memberOf(values_, name);
  if (value.is_null()) return std::nullopt;
  return static_cast<int64_t>(
      std::clamp(value.get<double>(), static_cast<double>(least), static_cast<double>(most)));
}

std::optional<Millis> Arguments::duration(const char* name) const {
  constexpr double kMostSeconds = 1e9;
  const Json& value = memberOf(values_, name);
  if (value.is_null()) return std::nullopt;
  const auto seconds = value.get<double>();
  if (seconds <= 0 || seconds > kMostSeconds) {
    throw UsageError(formatted("The argument {} must be above 0 and at most {:.0f}, or left out",
                               name, kMostSeconds));
  }
  return Millis(std::max<int64_t>(1, std::llround(seconds * 1000)));
}

}  // namespace bg::mcp
