#pragma once

#include "cmd/cli/command_line.hpp"
#include "store/model/recipe.hpp"

// The options of bg-run that keep a task's input open.

namespace bg {

void declareTerminalOptions(CommandLine& line, Recipe& recipe);

/// Throws UsageError for what cannot go with --interactive. Before --stdin is read.
void checkTerminalOptions(const Recipe& recipe, bool givesInput);

/// Tells a person, and no script, if the input that they have arranged will not do what they
/// expect.
void hintAtInput(const Recipe& recipe);

}  // namespace bg
