#pragma once

#include "store/model/recipe.hpp"

namespace bg {

/// Warns of what the command would have from this shell, and will lack or suffer as a task.
void warnOfSurprises(const Recipe& recipe);

/// Tells a person, and no script, if the input that they have arranged will not do what they
/// expect.
void hintAtInput(const Recipe& recipe);

}  // namespace bg
