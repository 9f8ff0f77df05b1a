#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "cmd/project/project_file.hpp"
#include "runtime/delivery/claims.hpp"
#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

namespace bg {

/// Who needs whom, by name. A service relies on all that is behind it, also by way of a step that
/// has ended.
class NeedsByName {
 public:
  void add(const ProjectFile& file);
  /// What these tasks were launched with, and those behind them.
  void add(Database& database, const std::vector<Task>& tasks);

  /// The names that `names` need, directly or not.
  [[nodiscard]] std::set<std::string> behind(const std::set<std::string>& names) const {
    return reach(needs_, names);
  }
  /// The names that need `names`, likewise.
  [[nodiscard]] std::set<std::string> ahead(const std::set<std::string>& names) const {
    return reach(dependents_, names);
  }

 private:
  using Edges = std::map<std::string, std::set<std::string>>;

  void link(const std::string& dependent, const std::string& needed);
  static std::set<std::string> reach(const Edges& edges, const std::set<std::string>& from);

  Edges needs_;
  Edges dependents_;
};

/// Stops the tasks, each after those that need it, and leaves no notification of that. Returns
/// them as they have ended, in that order.
std::vector<Task> stopDependentsFirst(Database& database, std::vector<Task> tasks,
                                      const NeedsByName& needs, Claims& claims);

}  // namespace bg
