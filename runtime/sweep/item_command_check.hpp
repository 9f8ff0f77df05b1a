#pragma once

#include <optional>
#include <string>

#include "store/model/recipe.hpp"

// Mistakes in a batch's command that would run, and do something other than what was meant. Each is
// refused by a UsageError that gives the right form.

namespace bg {

/// Whether a script asks for its item or a parameter, in a way that works.
bool readsItem(std::string_view script);

/// For a script whose $1 is the item.
void checkItemScript(std::string_view script, const std::optional<std::string>& placeholder = {});

/// For arguments into which the item is put.
void checkItemArguments(const Recipe& recipe);

/// The word that a shell among the arguments takes for its script; nothing if there is none.
std::optional<size_t> shellScriptIn(const std::vector<std::string>& argv);

/// The sentence that ends a refusal of braces.
std::string_view howToKeepBraces();

}  // namespace bg
