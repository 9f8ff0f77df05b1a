#include "store/model/home.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "store/base/error.hpp"
#include "store/base/file.hpp"
#include "store/base/removal.hpp"
#include "store/model/place.hpp"

namespace bg {
namespace {

struct FollowedFolder {
  std::string name;
  Fd handle;
  struct stat facts {};
  std::string link;  ///< By pid, for forks that close their descriptors.
};

FollowedFolder& followedFolder() {
  static FollowedFolder folder;
  return folder;
}

bool exists(const std::string& path) {
  return access(path.c_str(), F_OK) == 0;
}

}  // namespace

void makeFolder(const std::string& path) {
  if (exists(path)) return;
  const std::string parent = parentOf(path);
  makeFolder(parent);
  if (mkdir(path.c_str(), 0700) != 0 && errno != EEXIST) throw SystemError("create", path);
  // A synced row is only as durable as the path that leads to it.
  if (const Fd folder = tryOpen(parent, O_RDONLY)) fsync(folder.get());
}

Home Home::locate() {
  if (const std::string home = environmentValue("BG_HOME"); !home.empty()) {
    return Home(absolutePath(home));
  }
  // The XDG specification has a relative path ignored.
  if (const std::string state = environmentValue("XDG_STATE_HOME"); state.starts_with('/')) {
    return Home(absolutePath(state) + "/bg");
  }
  if (std::string place = defaultPlace(); !place.empty()) return Home(std::move(place));
  throw Error("Cannot find the store: HOME is not set. Set BG_HOME to a folder on a local disk");
}

void Home::follow() const {
  FollowedFolder folder{root_, tryOpen(root(), O_PATH | O_DIRECTORY)};
  if (!folder.handle || fstat(folder.handle.get(), &folder.facts) != 0) return;
  folder.link = formatted("/proc/{}/fd/{}", getpid(), folder.handle.get());
  followedFolder() = std::move(folder);
}

std::string Home::root() const {
  const FollowedFolder& folder = followedFolder();
  if (folder.name != root_) return root_;
  struct stat facts {};
  const bool inPlace = stat(root_.c_str(), &facts) == 0 && facts.st_dev == folder.facts.st_dev &&
                       facts.st_ino == folder.facts.st_ino;
  return inPlace ? root_ : tryReadLink(folder.link).value_or(root_);
}

bool Home::checkUsable() const {
  const std::string path = root();
  struct stat facts {};
  if (stat(path.c_str(), &facts) != 0) {
    if (errno != ENOENT) throw SystemError("open the store", path);
    refuseUnsafeFileSystem(nearestExisting(path), path);
    return false;
  }
  if (!S_ISDIR(facts.st_mode)) throw SystemError("open the store", path, ENOTDIR);
  // First, since a network file system may also show another owner.
  refuseUnsafeFileSystem(path, path);
  if (facts.st_uid != geteuid()) {
    throw Error(formatted(
        "Cannot use the store {}: it is owned by another user (uid {}). Run as that user, or {}",
        path, facts.st_uid,
        tryReadLink(path) ? "point that link, or BG_HOME, at a folder of your own"
                          : "set BG_HOME to a folder of your own"));
  }
  return true;
}

void Home::create() const {
  const std::string path = root();
  usePrivateUmask();
  if (!checkUsable()) {
    makeFolder(throughDanglingLinks(path));
    // In a folder that all can write to, another user may have been quicker.
    if (!checkUsable()) throw SystemError("create", path, ENOENT);
  } else if (!exists(outputs()) && listDirectory(path).empty()) {
    // An empty folder was made for us. One that holds other files keeps the mode its user chose.
    chmod(path.c_str(), 0700);
  }
  for (const std::string& folder : {locks(), lifelines(), outputs()}) makeFolder(folder);
}

void Home::removeRunFiles(std::string_view id) const {
  for (const std::string& path : {result(id), itemResults(id), scratch(id), socket(id), readers(id),
                                  envDigest(id), lifeline(id)})
    removeWhatever(path);
}

void Home::removeTaskFiles(std::string_view id) const {
  for (const std::string& path : {surroundings(id), output(id), outputStart(id), labels(id),
                                  times(id), attempts(id), screen(id), input(id), outcome(id)})
    unlink(path.c_str());
  removeRunFiles(id);
}

std::string Home::lifeline(std::string_view id) const {
  return (lifelines() + '/').append(id);
}

std::string Home::surroundings(std::string_view id) const {
  return (durables() + '/').append(id);
}

std::string Home::file(std::string_view id, std::string_view suffix) const {
  return (outputs() + '/').append(id).append(suffix);
}

mode_t usePrivateUmask() {
  static const mode_t original = umask(077);
  return original;
}

std::string environmentValue(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace bg
