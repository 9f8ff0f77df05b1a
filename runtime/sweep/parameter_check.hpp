#pragma once

#include <string>
#include <vector>

#include "store/model/recipe.hpp"

namespace bg {

/// Throws UsageError, with the right form, if the command uses a name that is none of the recipe's
/// parameters, or would paste a value into a script. A batch without parameters always passes.
void checkParameterUse(const Recipe& recipe);

/// The keys of all that the command may mean for parameters.
std::vector<std::string> parameterKeysUsedBy(const Recipe& recipe);

}  // namespace bg
