#pragma once

#include <string>
#include <vector>

#include "cmd/cli/command_line.hpp"

namespace bg {

/// A command's completion file for bash, zsh or fish. Task ids and queues are looked up as the user
/// types, through `bg-status --complete` and `bg-queue --names`.
std::string completionScript(std::string_view shell, const Manual& manual,
                             const std::vector<Option>& options);

}  // namespace bg
