#pragma once

#include <string_view>

#include "store/model/home.hpp"

namespace bg {

/// Adds a line about a task to bg.log, for trouble that has no terminal to go to. Never fails.
void logWarning(const Home& home, std::string_view id, std::string_view message);

}  // namespace bg
