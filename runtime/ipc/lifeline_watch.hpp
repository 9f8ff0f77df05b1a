#pragma once

#include <poll.h>

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "runtime/ipc/inotify.hpp"
#include "store/model/home.hpp"
#include "store/model/task.hpp"

namespace bg {

/// Notices when the supervisors of tasks let go, as part of its owner's poll loop.
///
/// Tasks are watched through their lifelines while descriptors last, and through `inotify` beyond
/// that. Each is reported as released once, also if it was so from the start.
class LifelineWatch {
 public:
  LifelineWatch(Home home, Inotify& inotify);

  /// Throws Error if it needs inotify and cannot have it.
  void add(const std::string& id);

  /// Watches every task from now on, also those launched later. False if the store does not exist.
  bool addAll();

  /// Forgets all but `ids`, and what has been released.
  void keepOnly(const TaskIds& ids);

  /// The tasks that have ended or are lost. The caller empties it.
  TaskIds& released() { return released_; }

  void addSources(std::vector<pollfd>& sources) const;

  /// Takes the sources that addSources() added, after a poll and before any other call.
  void takeEvents(std::span<const pollfd> sources);

  /// Takes each of inotify's notices. Says whether it was about the folder of the lifelines.
  bool takeNotice(const Inotify::Notice& notice);

 private:
  void hold(const std::string& id);
  void recoverFromOverflow();

  Home home_;
  Inotify& inotify_;
  size_t descriptorBudget_;
  std::map<std::string, Fd> held_;
  std::set<std::string> beyondBudget_;
  int folderWatch_ = -1;
  bool watchesAll_ = false;
  TaskIds released_;
};

}  // namespace bg
