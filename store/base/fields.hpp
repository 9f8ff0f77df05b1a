#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "store/base/clock.hpp"

// A struct as a run of `key=value` fields, each ended by NUL. Values are any bytes but NUL, which
// is what argv and the environment may hold and JSON may not. A reader skips keys that it does not
// know and keeps its defaults for absent ones, so releases can add fields.
//
// A struct takes part by listing its fields once, for both directions:
//   static void fields(auto& self, auto& field) { field("name", self.name); }

namespace bg {

/// The whole of `text` as a decimal integer.
inline std::optional<int64_t> toInteger(std::string_view text) {
  int64_t value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc() || stop != end) return std::nullopt;
  return value;
}

/// The pieces between separators. A final separator ends the last piece and starts no other.
inline std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    const size_t end = std::min(text.find(separator), text.size());
    pieces.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

class FieldWriter {
 public:
  void operator()(std::string_view key, const std::string& value) {
    bytes_.append(key).append(1, '=').append(value).append(1, '\0');
  }
  void operator()(std::string_view key, int64_t value) { (*this)(key, std::to_string(value)); }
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
  explicit FieldReader(std::string_view bytes) : fields_(split(bytes, '\0')) {}

  template <typename Value>
  void operator()(std::string_view key, Value& value) const {
    for (const std::string_view field : fields_) {
      if (field.starts_with(key) && field.substr(key.size()).starts_with('=')) {
        assign(value, field.substr(key.size() + 1));
      }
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

  std::vector<std::string_view> fields_;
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
