#pragma once

#include <optional>
#include <string>
#include <string_view>

// The cgroups, of version 2, of a task that has a scope of its own. One that has been delegated to
// it holds a group for the supervisor with its runner and lanes, and a limited one for each
// attempt. bg changes no other cgroup.

namespace bg {

inline constexpr std::string_view kLimitedGroupPrefix = "bg-attempt-";

/// A name for a new scope of the task.
std::string scopeName(std::string_view id, bool delegated);

/// The folder of this process's cgroup; empty if it has none.
std::string ownCgroup();

/// The folder of the task's scope, if this process is in that.
std::optional<std::string> ownScope(std::string_view id);

/// If this process is alone in the task's delegated scope, and the kernel can limit memory and swap
/// there, makes the scope ready for limited groups.
void prepareScopeForLimits(std::string_view id);

/// The task's scope, if it is ready for those.
std::optional<std::string> scopeForLimits(std::string_view id);

/// False, with errno set, if the kernel does not take it.
bool trySetCgroupValue(const std::string& file, std::string_view value);

/// The number after `key` at the start of a line, as the kernel's files have them.
std::optional<int64_t> numberAfterKey(std::string_view text, std::string_view key);

}  // namespace bg
