#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "store/sqlite/database.hpp"

namespace bg {

/// The newest finished task of this name that came from a project's file, in an Origin::place().
std::optional<std::string> lastFinishedOfFile(Database& database, std::string_view place,
                                              std::string_view name);

}  // namespace bg
