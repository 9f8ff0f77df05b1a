#pragma once

#include <optional>
#include <string>

#include "store/model/recipe.hpp"

// Mistakes in a batch's command that would run, and do something other than what was meant. Each is
// refused by a UsageError that gives the right form.

namespace bg {

/// For a script whose $1 is the item.
void checkItemScript(std::string_view script, const std::optional<std::string>& placeholder = {});

/// For arguments into which the item is put.
void checkItemArguments(const Recipe& recipe);

}  // namespace bg
