#pragma once

#include "store/model/recipe.hpp"

namespace bg {

/// Throws UsageError if those options of a recipe cannot work, or not together.
void checkService(const Recipe& recipe);

}  // namespace bg
