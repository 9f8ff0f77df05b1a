#pragma once

#include "cmd/cli/command_line.hpp"
#include "store/model/recipe.hpp"

namespace bg {

/// The options of bg-run for restarts, readiness and stopping.
void declareServiceOptions(CommandLine& line, Recipe& recipe);

}  // namespace bg
