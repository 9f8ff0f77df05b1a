#pragma once

#include <poll.h>

#include <map>
#include <span>
#include <string>
#include <vector>

#include "store/base/file.hpp"
#include "store/model/home.hpp"
#include "store/model/task.hpp"

namespace bg {

/// What a supervisor watches beyond its own task: the lifelines of the tasks that it waits for or
/// is the witness of, and the store.
class Lookout {
 public:
  explicit Lookout(const Home& home) : home_(home) {}

  /// Watches these tasks in place of the earlier ones.
  void watchOnly(const TaskIds& ids);

  /// The watched tasks whose supervisors have let go: they have ended, or are lost.
  [[nodiscard]] const TaskIds& released() const { return released_; }

  void addSources(std::vector<pollfd>& sources) const;

  /// Takes the sources that addSources() added, after a poll. Says whether any task was released.
  bool takeEvents(std::span<const pollfd> sources);

  /// Whether the store has been deleted. From this call until ignoreStore(), this process is
  /// sent SIGIO whenever that may have changed.
  bool storeIsGone();
  void ignoreStore();

 private:
  const Home& home_;
  std::map<std::string, Fd> lifelines_;
  TaskIds released_;
  Fd storeFolder_;
  Fd locksFolder_;
};

}  // namespace bg
