#pragma once

#include <string>

#include "store/sqlite/database.hpp"

namespace bg {

struct Departure {
  enum class Cause { Detached, TaskEnded, Signal };

  Cause cause;
  int signal = 0;  ///< One that asks this process to end. A lost terminal counts as SIGHUP.
};

/// Shows a task's screen on this terminal and gives it the keyboard, through all of its attempts.
/// Leaves SIGWINCH, SIGINT, SIGTERM and SIGHUP blocked. Throws Error, with the terminal restored.
Departure attachTo(Database& database, const std::string& id);

}  // namespace bg
