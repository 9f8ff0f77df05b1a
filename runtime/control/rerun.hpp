#pragma once

#include <map>
#include <string>
#include <vector>

#include "runtime/launch/launch.hpp"

// Running tasks again. A rerun is a new task that succeeds the old one, in the old one's project.

namespace bg {

/// The launch that repeats a task. It waits for the newest of each dependency's line, and leaves
/// out a dependency that was met and has since been cleaned away.
LaunchRequest rerunRequest(Database& database, const std::string& id);

/// Throws Error, with the remedy, if the rerun still needs a task or an input that is gone.
void checkRerun(Database& database, const LaunchRequest& request);

/// Several reruns, each of which waits for the reruns of those that its predecessor waited for.
class Reruns {
 public:
  enum class Kind {
    Named,     ///< The tasks run again, whatever has become of them.
    Selected,  ///< Not one that has a successor, even if it got that just now.
    Resumed    ///< Likewise, with what failed upstream, and of a batch only the unfinished items.
  };

  /// Checks all of them before any is launched. Throws Error.
  Reruns(Database& database, const TaskIds& oldestFirst, Kind kind);

  /// The tasks to run again, none before one that it waits for.
  [[nodiscard]] const TaskIds& order() const { return order_; }

  /// The launch for one of those. Ask for it once the ones before it are launched.
  LaunchRequest request(const std::string& id);
  Launch launch(const LaunchRequest& request);

 private:
  Database& database_;
  Kind kind_;
  TaskIds order_;
  /// The running tasks that held the keys of some, and that their dependents wait for instead.
  std::map<std::string, std::string> keyHolders_;
};

}  // namespace bg
