#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

// What --watch passes over.

namespace bg {

/// Whether a file or folder of this name never counts, with or without git.
bool isAlwaysIgnored(std::string_view name);

/// Whether `folder` is the top of a git working tree.
bool isWorkingTree(const std::string& folder);

/// The working tree that the real path `folder` is in; empty if there is none.
std::string workingTreeOf(std::string folder);

/// Those of `paths`, which are real and lie below `workingTree`, that git ignores. Throws Error.
std::set<std::string> ignoredByGit(const std::string& workingTree,
                                   const std::vector<std::string>& paths);

/// Whether a git command has lately locked the index, as it does while it writes files.
bool gitIsAtWork(const std::string& workingTree);

}  // namespace bg
