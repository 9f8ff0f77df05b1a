#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "runtime/ipc/inotify.hpp"
#include "store/model/home.hpp"

namespace bg {

/// One path of --watch, whatever it is now and whatever it becomes: a file, a folder with all that
/// is in it and not ignored, a link to either, or nothing. Every call throws Error if a limit of
/// inotify is reached.
class WatchedPath {
 public:
  struct Change {
    std::string path;
    bool created = false;  ///< There was no such file before.
  };
  using Warn = std::function<void(const std::string&)>;

  /// `inotify` may serve others too. It and `home` must outlive this.
  WatchedPath(std::string path, Inotify& inotify, const Home& home, Warn warn);

  /// Says whether the notice's watch is of use to it.
  bool take(const Inotify::Notice& notice);

  /// What the notices since the last call amount to. It follows what they have made or moved.
  std::vector<Change> changes();

  /// Empty if git has no say in it.
  [[nodiscard]] const std::string& workingTree() const { return workingTree_; }

 private:
  struct Folder {
    std::string path;
    std::string workingTree;
  };
  struct Entry {
    std::string workingTree;
    bool isFolder = false;
    bool created = false;
  };
  using Entries = std::map<std::string, Entry>;

  void startOver();
  /// Watches the way to the path. Returns where that leads, without links; empty if nowhere.
  std::string followWay();
  void watchWay(const std::string& folder, const std::string& name, uint32_t mask);
  void takeInFolder(const Folder& folder, const Inotify::Notice& notice);
  /// Watches the folders among `entries` and below them, and returns the files that count.
  std::vector<Change> descend(Entries entries, bool listsFiles);
  void enter(const std::string& path, std::string workingTree, bool listsFiles, Entries& found);
  void dropIgnored(Entries& entries);

  std::string path_;
  Inotify& inotify_;
  const Home& home_;
  Warn warn_;
  std::string target_;
  std::string workingTree_;
  std::map<int, std::set<std::string>> way_;  ///< The names that matter in each folder on it.
  std::map<int, Folder> folders_;
  std::set<std::string> knownIgnored_;  ///< So that a busy log does not keep git busy.
  Entries noticed_;
  std::vector<Change> certain_;
  bool wayChanged_ = false;
  bool rulesChanged_ = false;
};

}  // namespace bg
