#pragma once

#include <optional>
#include <string>

namespace bg {

/// Where a task was launched from, or a command is run. Both are unset if that is not known.
struct Origin {
  std::optional<std::string> directory;
  /// The nearest folder at or above it that holds bg.toml, a Procfile or .git.
  std::optional<std::string> project;

  /// Links are resolved, so that every path to a project gives the same one.
  static Origin of(const std::string& directory);
  static Origin here() { return of("."); }

  /// What the tasks that --here selects have in common. Throws Error if it is not known.
  [[nodiscard]] std::string place() const;
};

}  // namespace bg
