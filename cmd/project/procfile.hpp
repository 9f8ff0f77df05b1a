#pragma once

#include "cmd/project/project_file.hpp"

namespace bg {

/// The tasks of a Procfile, in its order. Each has a port. `release` is a step that the others come
/// after, and the rest are services. Throws Error.
std::vector<FileTask> tasksOfProcfile(const ProjectFile& file, std::string_view text);

}  // namespace bg
