#pragma once

#include <span>
#include <string_view>

#include "store/model/task_option.hpp"

namespace bg {

/// The table of options, in the order of the help.
std::span<const TaskOption> taskOptions();

/// The row with this long name, or null.
const TaskOption* findTaskOption(std::string_view name);

}  // namespace bg
