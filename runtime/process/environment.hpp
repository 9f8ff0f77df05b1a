#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bg {

using Variables = std::map<std::string, std::string>;

/// An environment for a new process, starting as a copy of this one's.
class Environment {
 public:
  Environment();

  /// `entry` is KEY=VALUE.
  Environment& put(std::string entry);
  Environment& set(std::string_view key, std::string_view value);
  Environment& setAll(const Variables& variables);
  Environment& unset(std::string_view key);

  [[nodiscard]] const std::vector<std::string>& entries() const { return entries_; }

 private:
  std::vector<std::string> entries_;
};

/// The null-terminated array that exec takes. It points into `words`.
std::vector<char*> execArray(const std::vector<std::string>& words);

/// The first executable `name` in the absolute folders of a PATH.
std::optional<std::string> findOnPath(std::string_view name, std::string_view folders);

/// The path of another of our executables, beside the running one.
std::string siblingExecutable(std::string_view name);

}  // namespace bg
