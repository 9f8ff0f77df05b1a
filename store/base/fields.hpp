#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "store/base/clock.hpp"
#include "store/base/strings.hpp"

// A struct as a run of `key=value` fields, each ended by NUL. Values are any bytes but NUL, which
// is what argv and the environment may hold and JSON may not. A reader skips keys that it does not
// know and keeps its defaults for absent ones, so releases can add fields.
//
// A struct takes part by listing its fields once, for both directions:
//   static void fields(auto& self, auto& field) { field("name", self.name); }

namespace bg {

class FieldWriter {
 public:
  void operator()(std::string_view key, const std::string& value) {
    bytes_.append(key).append(1, '=').append(value).append(1, '\0');
  }
  void operator()(std::string_view key, int64_t value) { (*this)(key, std::to_string(value)); }
  template <typename Enum, typename = std::enable_if_t<std::is_enum_v<Enum>>>
  void operator()(std::string_view key, Enum value) {
    (*this)(key, static_cast<int64_t>(value));
  }
  void operator()(std::string_view key, Millis value) { (*this)(key, value.count()); }
  void operator()(std::string_view key, const std::vector<std::string>& values) {
    for (const std::string& value : values) (*this)(key, value);
  }
  template <typename Value>
  void operator()(std::string_view key, const std::optional<Value>& value) {
    if (value) (*this)(key, *value);
  }

  std::string take() { return std::move(bytes_); }

 private:
  std::string bytes_;
};

class FieldReader {
 public:
  explicit FieldReader(std::string_view bytes) {
    for (const std::string_view field : split(bytes, '\0')) {
      const size_t equals = field.find('=');
      if (equals == std::string_view::npos) continue;
      fields_.emplace(field.substr(0, equals), field.substr(equals + 1));
    }
  }

  template <typename Value>
  void operator()(std::string_view key, Value& value) const {
    for (auto [field, end] = fields_.equal_range(key); field != end; ++field) {
      assign(value, field->second);
    }
  }

 private:
  static void assign(std::string& value, std::string_view text) { value = text; }
  static void assign(std::vector<std::string>& values, std::string_view text) {
    values.emplace_back(text);
  }
  template <typename Value>
  static void assign(std::optional<Value>& value, std::string_view text) {
    assign(value.emplace(), text);
  }
  template <typename Number>
  static void assign(Number& value, std::string_view text) {
    value = static_cast<Number>(toInteger(text).value_or(0));
  }

  std::multimap<std::string_view, std::string_view> fields_;
};

template <typename Struct>
std::string encodeFields(const Struct& value) {
  FieldWriter writer;
  Struct::fields(value, writer);
  return writer.take();
}

template <typename Struct>
Struct decodeFields(std::string_view bytes) {
  const FieldReader reader(bytes);
  Struct value;
  Struct::fields(value, reader);
  return value;
}

}  // namespace bg
