#pragma once

#include <string>
#include <vector>

#include "cmd/cli/command_line.hpp"

namespace bg {

/// For --help, at most 80 columns wide.
std::string helpText(const Manual& manual, const std::vector<Option>& options);

/// For -h: the usage and the common options, on one screen.
std::string briefHelpText(const Manual& manual, const std::vector<Option>& options);

/// The first sentence of an option's help, without its full stop.
std::string_view firstSentence(const Option& option);

/// For bg-tools --help: all commands, by purpose.
std::string overviewText();

/// The roff of bg-tools(7), with those for its @COMMANDS@.
std::string overviewPage(std::string source);

/// Whether `name`, such as "bg-run", is one of those.
bool isCommand(std::string_view name);

/// The whole help, as roff.
std::string manPage(const Manual& manual, const std::vector<Option>& options);

}  // namespace bg
