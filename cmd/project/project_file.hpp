#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cmd/run/given_options.hpp"
#include "store/base/error.hpp"
#include "store/model/origin.hpp"

// A project's bg.toml or Procfile, read and checked. Reading it starts nothing.

namespace bg {

/// Something is wrong in a project's file. The message starts with its path and the line.
class FileError : public Error {
 public:
  FileError(const std::string& path, size_t line, std::string_view cause);
};

struct FileTask {
  struct NamedNeed {
    std::string name;
    Until until = Until::Completed;
    size_t line = 0;
  };

  std::string name;
  size_t line = 0;
  bool manual = false;
  std::vector<std::string> program;  ///< Empty if `options` has a script.
  GivenOptions options;              ///< With absolute paths, and without the needs.
  std::vector<NamedNeed> needs;
  /// What the options say, before anything that they refer to is looked at. Its needs are names.
  Recipe recipe;
  /// It is meant to keep running. Any other task is a step.
  bool isService = false;
  /// Nothing says that it must listen on its port, so bg-up waits for that only for a while.
  bool mayNotListen = false;
};

struct ProjectFile {
  std::string path;
  Origin origin;
  std::optional<std::string> envFile;  ///< The .env beside it, if there is one.
  std::vector<FileTask> tasks;         ///< None before one that it needs; else as in the file.

  [[nodiscard]] std::string folder() const;

  /// Throws Error, with the nearest name, if the file has no such task.
  [[nodiscard]] size_t indexOf(const std::string& name) const;

  /// The path of `path` as the file means it: against its folder, or with ~/ against $HOME.
  [[nodiscard]] std::string resolved(const std::string& written) const;
};

/// The bg.toml, or else the Procfile, of the project that `directory` is in. Throws Error.
std::string findProjectFile(const std::string& directory);

/// One that is not named *.toml is a Procfile. Throws Error.
ProjectFile readProjectFile(const std::string& path);

/// As that, for the text of `file`, whose path, origin and .env are set.
void parseProjectFile(ProjectFile& file, std::string_view text);

/// BG_PORT_DB for db.
std::string portVariable(std::string_view taskName);

inline constexpr std::string_view kPortVariablePrefix = "BG_PORT_";

}  // namespace bg
