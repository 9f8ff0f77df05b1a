#pragma once

#include <string>
#include <vector>

#include "cmd/cli/command_line.hpp"

namespace bg {

struct OptionUse {
  const Option* option;
  std::string value;
};

/// Parses words that are all options and their values, and throws UsageError for bad ones.
/// CLI11 is slow to compile, so it is compiled once, behind this function.
std::vector<OptionUse> parseOptions(const std::vector<Option>& options,
                                    std::vector<std::string> words);

}  // namespace bg
