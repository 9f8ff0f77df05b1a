#pragma once

#include <functional>

#include "store/model/task_option.hpp"

namespace bg {

/// Throws UsageError for a recipe that cannot be run, is past a limit, or has options that do not
/// work together. Every launch and every edit passes through here.
void validate(const Recipe& recipe);

/// Throws UsageError, with both names, unless `option` has the company that its row asks for.
void checkCompany(const TaskOption& option, const std::function<bool(const TaskOption&)>& isSet);

}  // namespace bg
