#pragma once

#include <string>

// Where a store can lie, and the way there from a place where it cannot.

namespace bg {

/// ~/.local/state/bg; empty if HOME is not set.
std::string defaultPlace();

/// The absolute `path`, with each link in it that leads to nothing replaced by its target. That is
/// what has to be made for the path to exist.
std::string throughDanglingLinks(std::string path);

/// The absolute `path` if it exists, or else the folder in which making it would begin.
std::string nearestExisting(std::string path);

/// Throws if `folder`, which is the store `place` or is to hold it, is on a file system where
/// SQLite is not safe. The message ends in a command that mends that.
void refuseUnsafeFileSystem(const std::string& folder, const std::string& place);

}  // namespace bg
