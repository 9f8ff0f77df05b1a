#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/model/home.hpp"
#include "store/model/task.hpp"

namespace bg {

/// What a task takes from its caller beside its recipe. It may hold secrets, so it is stored only
/// for a durable task, only until that ends, and in a private file that no backup holds.
struct Surroundings {
  int64_t umask = 0;
  std::string hook;                      ///< The completion script, unless the recipe has one.
  std::vector<std::string> environment;  ///< KEY=VALUE.

  static void fields(auto& self, auto& field) {
    field("umask", self.umask);
    field("script", self.hook);
    field("inherit", self.environment);
  }
};

/// Syncs them to disk, and the task's stored input with them. Throws SystemError.
void keepSurroundings(const Home& home, std::string_view id, const Surroundings& surroundings);

/// Syncs the task's stored input, if it has one. Throws SystemError.
void syncInput(const Home& home, std::string_view id);

/// Nothing if they are not kept. Throws SystemError if that is unknown.
std::optional<Surroundings> loadSurroundings(const Home& home, std::string_view id);

/// Deletes them and the stored input, so that no power cut brings them back. An empty input stays:
/// it holds no secret, and lets the task be run again.
void forgetSurroundings(const Home& home, std::string_view id);

/// The tasks whose surroundings are kept.
TaskIds idsWithSurroundings(const Home& home);

}  // namespace bg
