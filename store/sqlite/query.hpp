#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

namespace SQLite {
class Statement;
}

namespace bg {

class Database;

/// Marks bytes to be bound as a BLOB rather than as text.
struct Blob {
  std::string_view bytes;
};

using StatementCache = std::map<std::string, std::shared_ptr<SQLite::Statement>, std::less<>>;

/// A statement in use. Values are bound, and a row's columns taken, from left to right.
/// Its destruction ends the read, so do not keep one across a wait.
class Query {
 public:
  Query(Database& database, std::string_view sql);
  Query(Query&&) noexcept = default;
  Query& operator=(Query&&) = delete;
  ~Query();

  void bind(std::string_view text);
  void bind(const std::string& text) { bind(std::string_view(text)); }
  void bind(Blob blob);
  void bind(double number);
  void bind(int64_t number);
  void bind(int number) { bind(int64_t{number}); }
  void bind(bool flag) { bind(int64_t{flag ? 1 : 0}); }
  void bind(const char*) = delete;                  // It would be taken for a bool.
  void bind(std::monostate /*null*/) { ++bound_; }  // A parameter that is passed over stays NULL.
  template <typename Value>
  void bind(const std::optional<Value>& value) {
    if (value) return bind(*value);
    bind(std::monostate());
  }

  /// Moves to the next row, if there is one.
  bool next();

  /// Runs to the end and returns the number of rows changed.
  int execute();

  /// The next column. NULL gives an empty optional, or else zero or empty text.
  template <typename Value>
  Value take() {
    Value value{};
    read(value);
    return value;
  }

  /// Takes one column for each argument.
  template <typename... Values>
  void into(Values&... values) {
    (read(values), ...);
  }

  /// Takes the next column only if it is NULL, and says whether it was.
  bool skipNull();

 private:
  void read(std::string& text);
  void read(double& number);
  void read(int64_t& number);
  void read(int& number) { number = static_cast<int>(take<int64_t>()); }
  void read(bool& flag) { flag = take<int64_t>() != 0; }
  template <typename Value>
  void read(std::optional<Value>& value) {
    if (skipNull()) {
      value.reset();
    } else {
      read(value.emplace());
    }
  }

  Database& database_;
  std::shared_ptr<SQLite::Statement> statement_;
  int bound_ = 0;
  int taken_ = 0;
};

}  // namespace bg
