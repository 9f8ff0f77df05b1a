#include "store/model/home.hpp"

#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <cstdlib>

#include "store/base/error.hpp"
#include "store/base/file.hpp"

namespace bg {
namespace {

constexpr off_t kReserveBytes = off_t{256} * 1024;

// SQLite's write-ahead log needs memory shared between processes, which these cannot give.
constexpr std::array<std::pair<uint32_t, const char*>, 11> kNetworkFileSystems{{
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
}};

void refuseNetworkFileSystem(const std::string& existingFolder, const std::string& store) {
  struct statfs facts {};
  if (statfs(existingFolder.c_str(), &facts) != 0) return;
  for (const auto& [magic, name] : kNetworkFileSystems) {
    if (static_cast<uint32_t>(facts.f_type) != magic) continue;
    throw Error(formatted(
        "Cannot use the store {}: it is on a network file system ({}), where SQLite is not safe. "
        "Set BG_HOME to a folder on a local disk",
        store, name));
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

bool Home::checkUsable() const {
  struct stat facts {};
  if (stat(root_.c_str(), &facts) != 0) {
    if (errno == ENOENT) return false;
    throw SystemError("open the store", root_);
  }
  if (!S_ISDIR(facts.st_mode)) throw SystemError("open the store", root_, ENOTDIR);
  if (facts.st_uid != geteuid()) {
    throw Error(formatted(
        "Cannot use the store {}: it is owned by another user (uid {}). Run as that user, or set "
        "BG_HOME to a folder of your own",
        root_, facts.st_uid));
  }
  refuseNetworkFileSystem(root_, root_);
  return true;
}

void Home::create() const {
  usePrivateUmask();
  if (!checkUsable()) {
    std::string ancestor = root_;
    while (ancestor != "/" && !exists(ancestor)) ancestor = parentOf(ancestor);
    refuseNetworkFileSystem(ancestor, root_);
    makeFolder(root_);
  } else if (!exists(outputs()) && listDirectory(root_).empty()) {
    // An empty folder was made for us. One that holds other files keeps the mode its user chose.
    chmod(root_.c_str(), 0700);
  }
  for (const std::string& folder : {locks(), lifelines(), outputs()}) makeFolder(folder);
}

void Home::keepReserve() const {
  if (const Fd file = tryOpen(reserve(), O_WRONLY | O_CREAT)) {
    posix_fallocate(file.get(), 0, kReserveBytes);
  }
}

void Home::removeRunFiles(std::string_view id) const {
  for (const std::string& path : {result(id), scratch(id), lifeline(id)}) unlink(path.c_str());
}

void Home::removeTaskFiles(std::string_view id) const {
  for (const std::string& path : {surroundings(id), output(id), outputStart(id), labels(id),
                                  times(id), attempts(id), socket(id), screen(id), input(id)})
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
