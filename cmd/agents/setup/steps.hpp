#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cmd/agents/setup/target.hpp"
#include "cmd/views/json.hpp"
#include "runtime/process/child.hpp"

// What the targets' set-ups are made of. All of it throws Error.

namespace bg {

/// The folder of bg's executables.
std::string executablesFolder();

/// share/bg/`name` in the prefix of the running executable, whether or not it exists.
std::string shippedPath(std::string_view name);

/// The path in `variable`, or else `belowHome` in the user's home.
std::string userFolder(const char* variable, std::string_view belowHome);

/// Nothing if it is not on PATH.
std::optional<std::string> findProgram(std::string_view program);

/// Runs a host's own installer, with no input, and notes that among the changes. It runs in the
/// root folder unless `plan` has another, so that no project's settings are read or written.
void runInstaller(std::vector<std::string> command, Changes& changes, ChildPlan plan = {});

/// A host's settings, in which comments are allowed. An empty object if there is no such file.
Json readSettings(const std::string& path);

/// Makes the folders that are missing. A crash leaves the old file or the new one.
void replaceFile(const std::string& path, std::string_view content);

/// Deletes a file or a whole folder, and notes that if there was one.
void removePath(const std::string& path, Changes& changes);

}  // namespace bg
