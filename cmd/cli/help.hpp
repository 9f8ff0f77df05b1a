#pragma once

#include <string>
#include <vector>

#include "cmd/cli/command_line.hpp"

namespace bg {

/// For --help, at most 80 columns wide.
std::string helpText(const Manual& manual, const std::vector<Option>& options);

/// The same, as roff.
std::string manPage(const Manual& manual, const std::vector<Option>& options);

}  // namespace bg
