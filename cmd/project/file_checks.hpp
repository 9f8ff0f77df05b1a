#pragma once

#include "cmd/project/project_file.hpp"

namespace bg {

/// Checks all that does not depend on the format: names, options that cannot go together, needs,
/// cycles and the variables of ports. Then puts each task after those that it needs. Throws
/// FileError.
void checkAndOrder(ProjectFile& file);

}  // namespace bg
