#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "store/model/home.hpp"

namespace bg {

/// Writes the database and the tasks' files, and never an environment, to one file. It appears
/// whole or not at all, and replaces nothing but an earlier backup. Returns the number of tasks.
int64_t backUp(const Home& home, const std::string& path);

struct Restoration {
  int64_t interrupted =
      0;  ///< The tasks that the backup had as running, and that now read as lost.
  bool withOutputs = false;  ///< False for a bare database, which leaves the outputs as they are.
  std::optional<std::string> replaced;  ///< The store that holds what was there before.
};

/// Puts a backup, or any copy of a store's database, in the store's place. Starts and signals
/// nothing. Throws, having changed nothing, while a task is alive or if the file is not sound.
Restoration restore(const Home& home, const std::string& path);

}  // namespace bg
