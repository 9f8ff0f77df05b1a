#pragma once

#include <string>

namespace bg {

/// Deletes what is at `path` as far as it can: a file, a link, or a directory with all in it. It
/// follows no link and enters no other file system.
void removeWhatever(const std::string& path);

}  // namespace bg
