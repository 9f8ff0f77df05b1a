#pragma once

#include <string>
#include <vector>

#include "cmd/cli/command_line.hpp"

namespace bg {

/// Has CLI11 parse a command line. Adds the options to `uses` in the order given, and returns the
/// operands. Values and operands keep their exact bytes. Throws UsageError.
std::vector<std::string> parseArguments(const Manual& manual, const std::vector<Option>& options,
                                        const std::vector<std::string>& arguments,
                                        std::vector<OptionUse>& uses);

}  // namespace bg
