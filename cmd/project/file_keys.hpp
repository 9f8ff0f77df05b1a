#pragma once

#include <string>
#include <vector>

#include "cmd/project/project_file.hpp"

// The keys of a task in bg.toml, which come from the table of options.

namespace bg {

/// What TOML may give for one use of an option.
struct KeyShape {
  bool isFlag = false;
  bool takesInteger = false;   ///< As well as a string.
  bool takesFraction = false;  ///< Likewise.
  bool takesList = false;
  bool takesTable = false;

  /// For a message: "a string, or an array of them".
  [[nodiscard]] std::string text() const;
};

/// The options that are keys. Beside them a task has `run` and `manual`.
std::vector<const TaskOption*> fileOptions();

KeyShape shapeOf(const TaskOption& option);

/// Gives a task one use of an option, as it is written in `file`. Throws UsageError.
void giveOption(const ProjectFile& file, FileTask& task, const TaskOption& option,
                std::string text);

/// The JSON Schema of bg.toml, for editors.
std::string projectSchema();

}  // namespace bg
