#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cmd/cli/command_line.hpp"
#include "runtime/lookup/lookup.hpp"

// How a command line says which tasks are meant.

namespace bg {

/// findMeantTask() from the current directory. Its remark goes to standard error.
std::string resolveId(Database& database, std::string_view text, const std::string& owner,
                      Intent intent = Intent::Look);

/// Resolves each, and drops repeats.
TaskIds resolveIds(Database& database, const std::vector<std::string>& texts,
                   const std::string& owner, Intent intent = Intent::Look);

/// Declares --here, which sets a TaskFilter::place.
void declareHere(CommandLine& line, std::optional<std::string>& place, std::string_view help);

}  // namespace bg
