#include "store/model/home.hpp"

#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <cstdlib>

#include "store/base/error.hpp"
#include "store/base/file.hpp"
#include "store/base/removal.hpp"

namespace bg {
namespace {

constexpr off_t kReserveBytes = off_t{256} * 1024;

constexpr uint32_t kFuse = 0x65735546;

// SQLite's write-ahead log needs memory and locks that all who use it share. These cannot give
// that, or not to every machine that mounts them, or do not say whether they can.
constexpr std::array<std::pair<uint32_t, const char*>, 14> kUnsafeFileSystems{{
    {0x6969, "NFS"},
    {0x517B, "SMB"},
    {0xFE534D42, "SMB"},
    {0xFF534D42, "CIFS"},
    {0x01021997, "9P"},
    {0x5346414F, "AFS"},
    {0x6B414653, "AFS"},
    {0x00C36400, "Ceph"},
    {0x0BD00BD0, "Lustre"},
    {0x47504653, "GPFS"},
    {0x19830326, "BeeGFS"},
    {0x7461636F, "OCFS2"},
    {0x01161970, "GFS2"},
    {kFuse, "FUSE"},
}};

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

void refuseUnsafeFileSystem(const std::string& existingFolder, const std::string& store) {
  struct statfs facts {};
  if (statfs(existingFolder.c_str(), &facts) != 0) return;
  for (const auto& [magic, name] : kUnsafeFileSystems) {
    if (static_cast<uint32_t>(facts.f_type) != magic) continue;
    throw Error(formatted(
        "Cannot use the store {}: it is on a {} file system ({}), where SQLite is not safe. "
        "Set BG_HOME to a folder on a local disk",
        store, magic == kFuse ? "user-space" : "network", name));
  }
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
  if (const std::string user = environmentValue("HOME"); !user.empty()) {
    return Home(absolutePath(user) + "/.local/state/bg");
  }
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
    if (errno == ENOENT) return false;
    throw SystemError("open the store", path);
  }
  if (!S_ISDIR(facts.st_mode)) throw SystemError("open the store", path, ENOTDIR);
  if (facts.st_uid != geteuid()) {
    throw Error(formatted(
        "Cannot use the store {}: it is owned by another user (uid {}). Run as that user, or set "
        "BG_HOME to a folder of your own",
        path, facts.st_uid));
  }
  refuseUnsafeFileSystem(path, path);
  return true;
}

void Home::create() const {
  const std::string path = root();
  usePrivateUmask();
  if (!checkUsable()) {
    std::string ancestor = path;
    while (ancestor != "/" && !exists(ancestor)) ancestor = parentOf(ancestor);
    refuseUnsafeFileSystem(ancestor, path);
    makeFolder(path);
  } else if (!exists(outputs()) && listDirectory(path).empty()) {
    // An empty folder was made for us. One that holds other files keeps the mode its user chose.
    chmod(path.c_str(), 0700);
  }
  for (const std::string& folder : {locks(), lifelines(), outputs()}) makeFolder(folder);
}

void Home::keepReserve() const {
  if (const Fd file = tryOpen(reserve(), O_WRONLY | O_CREAT)) {
    posix_fallocate(file.get(), 0, kReserveBytes);
  }
}

void Home::removeRunFiles(std::string_view id) const {
  for (const std::string& path : {result(id), scratch(id), socket(id), lifeline(id)})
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
