#pragma once

#include <optional>
#include <string>

namespace bg {

/// The owner that `given`, $BG_OWNER or an agent host's conversation id names, in that order.
std::optional<std::string> namedOwner(const std::optional<std::string>& given = {});

/// The named owner, or else "default".
std::string currentOwner(const std::optional<std::string>& given = {});

/// The id of the task that this process runs in; empty outside a task.
std::string enclosingTaskId();

}  // namespace bg
