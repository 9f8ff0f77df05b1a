#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "runtime/sweep/list_text.hpp"
#include "store/model/recipe.hpp"
#include "store/tables/items.hpp"

// A new batch's items: each row of its list with each combination of its grids. A source holds one
// page in memory, and throws UsageError as soon as it meets a bad item or passes a limit.

namespace bg {

/// Sets the recipe's `parameters`, for which it reads a table's header, and checks the command
/// against them. With no `list`, the grids are all.
ItemSource sweepItems(Recipe& recipe, std::optional<ListText> list);

/// Likewise, with these for the list's lines.
ItemSource sweepItems(Recipe& recipe, const std::vector<std::string>& lines);

/// Names and values, in the order of Recipe::parameters.
using ItemParameters = std::vector<std::pair<std::string, std::string>>;

/// Reads Item::paramsJson.
ItemParameters parametersFromJson(const std::optional<std::string>& json);

}  // namespace bg
