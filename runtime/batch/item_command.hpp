#pragma once

#include <string>
#include <vector>

#include "runtime/process/environment.hpp"
#include "runtime/sweep/sweep.hpp"
#include "store/model/recipe.hpp"

namespace bg {

/// The arguments for one item. The replacement strings are GNU parallel's; `lane` is its {%}.
std::vector<std::string> itemCommand(const Recipe& recipe, const std::string& value, int64_t number,
                                     int64_t lane, const ItemParameters& parameters = {});

/// Sets BG_PARAM_NAME for each.
void giveParameters(Environment& environment, const ItemParameters& parameters);

}  // namespace bg
