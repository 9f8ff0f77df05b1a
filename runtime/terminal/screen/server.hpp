#pragma once

#include <string>

#include "store/model/home.hpp"

namespace bg {

/// bg-terminal, on the descriptors of runtime/terminal/task_terminal.hpp: passes visitors' input to
/// one attempt, and for a terminal keeps its screen. Returns at the attempt's
/// end, with the last screen saved.
void serveTerminal(const Home& home, const std::string& id);

}  // namespace bg
