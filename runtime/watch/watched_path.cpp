#include "runtime/watch/watched_path.hpp"

#include <sys/inotify.h>

#include <algorithm>
#include <deque>
#include <filesystem>
#include <utility>

#include "runtime/watch/ignored.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"

namespace bg {
namespace {

constexpr uint32_t kNameEvents = IN_CREATE | IN_DELETE | IN_MOVED_FROM | IN_MOVED_TO;
constexpr uint32_t kContentEvents = IN_MODIFY | IN_ATTRIB;
// A folder has one watch, however many paths have a use for it.
constexpr uint32_t kSharedFolder = IN_MASK_ADD | IN_ONLYDIR | IN_EXCL_UNLINK;

std::filesystem::file_type typeAt(const std::string& path) {
  std::error_code unknown;
  return std::filesystem::symlink_status(path, unknown).type();
}

bool isFolderAt(const std::string& path) {
  return typeAt(path) == std::filesystem::file_type::directory;
}

std::string pathIn(const std::string& folder, std::string_view name) {
  return formatted("{}/{}", folder == "/" ? "" : folder, name);
}

}  // namespace

WatchedPath::WatchedPath(std::string path, Inotify& inotify, const Home& home, Warn warn)
    : path_(std::move(path)), inotify_(inotify), home_(home), warn_(std::move(warn)) {
  startOver();
}

void WatchedPath::startOver() {
  // The watches stay, so nothing is missed meanwhile.
  way_.clear();
  folders_.clear();
  knownIgnored_.clear();
  target_ = followWay();
  workingTree_.clear();
  if (target_.empty() || !isFolderAt(target_)) return;
  workingTree_ = workingTreeOf(target_);
  if (workingTree_ != target_) {
    // In a folder that git ignores it ignores everything, and this one was asked for.
    Entries itself{{target_, {workingTree_, true}}};
    dropIgnored(itself);
    if (itself.empty()) workingTree_.clear();
  }
  Entries below;
  enter(target_, workingTree_, false, below);
  descend(std::move(below), false);
}

std::string WatchedPath::followWay() {
  constexpr int kMostLinks = 40;
  std::deque<std::string> names;
  std::string here = "/";
  const auto goBy = [&](const std::string& path) {
    const std::vector<std::string_view> parts = split(path, '/');
    names.insert(names.begin(), parts.begin(), parts.end());
    std::erase_if(names, [](const std::string& name) { return name.empty() || name == "."; });
    if (path.starts_with('/')) here = "/";
  };
  goBy(path_);
  for (int links = 0; !names.empty();) {
    const std::string name = std::move(names.front());
    names.pop_front();
    std::string next = name == ".." ? parentOf(here) : pathIn(here, name);
    // A folder that is only passed through, such as /tmp, must not wake us for all that it holds.
    watchWay(here, "", IN_MOVE_SELF | IN_DELETE_SELF);
    if (!isFolderAt(next) || names.empty()) watchWay(here, name, kNameEvents);
    if (const std::optional<std::string> link = tryReadLink(next)) {
      if (++links > kMostLinks) return "";
      goBy(*link);
    } else if (isFolderAt(next)) {
      here = next;
    } else if (names.empty() && typeAt(next) != std::filesystem::file_type::not_found) {
      watchWay(here, name, kContentEvents);
      return next;
    } else {
      // A folder is not told of its own removal while a process stands in it.
      watchWay(parentOf(here), here.substr(here.rfind('/') + 1), kNameEvents);
      return "";
    }
  }
  return here;
}

void WatchedPath::watchWay(const std::string& folder, const std::string& name, uint32_t mask) {
  try {
    const int watch = inotify_.add(folder, mask | kSharedFolder);
    if (watch >= 0) way_[watch].insert(name);
    wayChanged_ |= watch < 0;
  } catch (const SystemError& error) {
    // Some folders may be passed through but not read.
    if (mask == kContentEvents && error.number() != ENOTDIR) throw;
    if (mask == kNameEvents) warn_(error.what());
  }
}

void WatchedPath::enter(const std::string& path, std::string workingTree, bool listsFiles,
                        Entries& found) {
  if (path != target_ && isSameFile(path, home_.root())) return;
  int watch = -1;
  try {
    watch = inotify_.add(path, kNameEvents | kContentEvents | kSharedFolder | IN_DONT_FOLLOW);
  } catch (const SystemError& error) {
    if (error.number() == ENOTDIR) return;
    if (error.number() != EACCES || path == target_) throw;
    warn_(error.what());  // The task cannot read it either.
  }
  if (watch < 0) return;
  if (isWorkingTree(path)) workingTree = path;
  folders_[watch] = {path, workingTree};
  // Listed after the watch is set, so each file is either found or noticed.
  std::error_code failed;
  for (std::filesystem::directory_iterator entry(path, failed), end; !failed && entry != end;
       entry.increment(failed)) {
    std::error_code gone;
    const bool isFolder = !entry->is_symlink(gone) && entry->is_directory(gone);
    if ((isFolder || listsFiles) && !isAlwaysIgnored(entry->path().filename().native()))
      found[entry->path()] = {workingTree, isFolder, true};
  }
}

void WatchedPath::dropIgnored(Entries& entries) {
  constexpr size_t kMostKnown = 10'000;
  std::map<std::string, std::vector<std::string>> byWorkingTree;
  for (const auto& [path, entry] : entries) {
    if (!entry.workingTree.empty()) byWorkingTree[entry.workingTree].push_back(path);
  }
  if (knownIgnored_.size() > kMostKnown) knownIgnored_.clear();
  for (const auto& [workingTree, paths] : byWorkingTree) {
    try {
      for (const std::string& path : ignoredByGit(workingTree, paths)) {
        entries.erase(path);
        knownIgnored_.insert(path);
      }
    } catch (const Error& error) {
      warn_(error.what());
    }
  }
}

std::vector<WatchedPath::Change> WatchedPath::descend(Entries entries, bool listsFiles) {
  std::vector<Change> files;
  // A level at a time, so git is asked seldom, and an ignored folder is never opened.
  while (!entries.empty()) {
    dropIgnored(entries);
    Entries below;
    for (const auto& [path, entry] : entries) {
      if (entry.isFolder) {
        enter(path, entry.workingTree, listsFiles, below);
      } else {
        files.push_back({path, entry.created});
      }
    }
    entries = std::move(below);
  }
  return files;
}

bool WatchedPath::take(const Inotify::Notice& notice) {
  if ((notice.mask & IN_Q_OVERFLOW) != 0) {
    wayChanged_ = true;
    return true;
  }
  const auto way = way_.find(notice.watch);
  const bool onWay = way != way_.end();
  if (onWay && way->second.contains(std::string(notice.name))) {
    if ((notice.mask & kContentEvents) == 0) {
      wayChanged_ = true;
    } else if ((notice.mask & IN_ISDIR) == 0) {
      certain_.push_back({path_});
    }
  }
  const auto folder = folders_.find(notice.watch);
  if (folder == folders_.end()) return onWay;
  if ((notice.mask & IN_IGNORED) != 0) {
    wayChanged_ |= folder->second.path == target_;
    folders_.erase(folder);
  } else if (!notice.name.empty() && !isAlwaysIgnored(notice.name)) {
    takeInFolder(folder->second, notice);
  }
  return true;
}

void WatchedPath::takeInFolder(const Folder& folder, const Inotify::Notice& notice) {
  const std::string path = pathIn(folder.path, notice.name);
  const bool isFolder = (notice.mask & IN_ISDIR) != 0;
  rulesChanged_ |= notice.name == ".gitignore";
  if (!isFolder) {
    if (knownIgnored_.contains(path)) return;
    noticed_.try_emplace(path, Entry{folder.workingTree, false, (notice.mask & IN_CREATE) != 0})
        .first->second.isFolder = false;
  } else if ((notice.mask & IN_MOVED_FROM) != 0) {
    const std::string prefix = path + '/';
    const size_t left = std::erase_if(folders_, [&](const auto& entry) {
      return entry.second.path == path || entry.second.path.starts_with(prefix);
    });
    if (left > 0) certain_.push_back({path});
  } else if ((notice.mask & (IN_CREATE | IN_MOVED_TO)) != 0) {
    // A file that had this name is gone, and a rule may hold for only one of the two.
    if (const auto file = noticed_.find(path); file != noticed_.end() && !file->second.isFolder)
      certain_.push_back({path});
    noticed_[path] = {folder.workingTree, true};
  }
}

std::vector<WatchedPath::Change> WatchedPath::changes() {
  std::vector<Change> found = descend(std::exchange(noticed_, {}), true);
  found.insert(found.end(), certain_.begin(), certain_.end());
  certain_.clear();
  if (std::exchange(rulesChanged_, false) && !wayChanged_) startOver();
  while (std::exchange(wayChanged_, false)) {
    const bool existed = !target_.empty();
    startOver();
    if (existed || !target_.empty()) found.push_back({path_});
  }
  return found;
}

}  // namespace bg
