#pragma once

#include <string>
#include <vector>

#include "store/model/recipe.hpp"

namespace bg {

/// The arguments for one item. The replacement strings are GNU parallel's; `lane` is its {%}.
std::vector<std::string> itemCommand(const Recipe& recipe, const std::string& value, int64_t number,
                                     int64_t lane);

}  // namespace bg
