#pragma once

#include <span>
#include <string>
#include <vector>

#include "runtime/ipc/lifeline_watch.hpp"

namespace bg {

/// A supervisor's watch on other tasks: its dependencies, and its neighbour in a queue. It is there
/// to notice their loss, which nobody would announce.
class Witness {
 public:
  Witness(const Home& home, std::string id) : home_(home), id_(std::move(id)) {}
  Witness(const Witness&) = delete;
  Witness& operator=(const Witness&) = delete;

  /// Watches these tasks in place of the earlier ones.
  void watchOnly(const TaskIds& ids);

  /// The watched tasks whose supervisors have let go: they have ended, or are lost.
  const TaskIds& released() { return lifelines_.released(); }

  /// Settles the loss of `ids` in a child process, since killing their remains can take seconds.
  void settleAside(const TaskIds& ids);
  [[nodiscard]] bool settling() const { return settler_ > 0; }

  /// Reports a reaped child. Says whether that was the one that settled.
  bool reaped(int pid);

  void addSources(std::vector<pollfd>& sources) const;

  /// Takes the sources that addSources() added, after a poll. Says whether any task was released.
  bool takeEvents(std::span<const pollfd> sources);

 private:
  const Home& home_;
  std::string id_;
  Inotify inotify_;
  LifelineWatch lifelines_{home_, inotify_};
  int settler_ = -1;
  bool limitLogged_ = false;
};

}  // namespace bg
