#pragma once

#include <map>
#include <set>
#include <string>

namespace bg {

/// A short label for each project's path, which no other of them has: its last folders, as few as
/// tell it apart, and without their middle if they are long. Safe to show on a terminal.
std::map<std::string, std::string> projectLabels(const std::set<std::string>& projects);

}  // namespace bg
