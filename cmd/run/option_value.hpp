#pragma once

#include <string>

#include "store/model/task_option.hpp"

namespace bg {

/// Reads `text` by the option's syntax, and sets its member of `recipe`. A flag's text is "true" or
/// "false". The names of tasks stay as they were typed, and so does a path that is not one of a
/// list. Throws UsageError.
void applyOption(const TaskOption& option, const std::string& text, Recipe& recipe);

}  // namespace bg
