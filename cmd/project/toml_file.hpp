#pragma once

#include "cmd/project/project_file.hpp"

namespace bg {

/// The tasks of a bg.toml, in its order. Throws FileError.
std::vector<FileTask> tasksOfToml(const ProjectFile& file, std::string_view text);

}  // namespace bg
