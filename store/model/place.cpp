#include "store/model/place.hpp"

#include <sys/vfs.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>

#include "store/base/error.hpp"
#include "store/base/file.hpp"
#include "store/base/text.hpp"
#include "store/model/home.hpp"

namespace bg {
namespace {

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

/// "network file system (NFS)"; nothing if SQLite is safe there.
std::optional<std::string> unsafeFileSystemOf(const std::string& folder) {
  struct statfs facts {};
  if (statfs(folder.c_str(), &facts) != 0) return std::nullopt;
  for (const auto& [magic, name] : kUnsafeFileSystems) {
    if (static_cast<uint32_t>(facts.f_type) != magic) continue;
    return formatted("{} file system ({})", magic == kFuse ? "user-space" : "network", name);
  }
  return std::nullopt;
}

/// A path of this user's, on a disk that keeps it through a restart if there is one.
std::string localPlace() {
  const std::string user = environmentValue("USER");
  const bool lasting = access("/var/tmp", W_OK) == 0 && !unsafeFileSystemOf("/var/tmp");
  return formatted("{}/bg-{}", lasting || unsafeFileSystemOf("/tmp") ? "/var/tmp" : "/tmp",
                   user.empty() ? std::to_string(geteuid()) : user);
}

/// The commands that make `place` a link to `target`. They delete nothing but an earlier link.
std::string commandsToLink(const std::string& place, const std::string& target) {
  std::string first = shellQuoted({"mkdir", "-p", parentOf(place)});
  if (access(place.c_str(), F_OK) == 0 && !tryReadLink(place)) {
    const bool targetIsFree = access(target.c_str(), F_OK) != 0;
    first = shellQuoted({"mv", "-T", place, targetIsFree ? target : place + ".old"});
  }
  return first + " && " + shellQuoted({"ln", "-sfT", target, place});
}

/// A link, since cron and agent hosts would not see a variable of the shell's.
std::string remedyFor(const std::string& place) {
  const std::string usual = defaultPlace();
  std::string target = localPlace();
  std::string commands;
  if (place != usual && !environmentValue("BG_HOME").empty()) {
    const Home named(place);
    if (!listDirectory(place).empty() && access(named.database().c_str(), F_OK) != 0) {
      return "It holds other files, so set BG_HOME to a folder on a local disk";
    }
    // Each place keeps a store of its own.
    target += formatted("-{:x}", std::hash<std::string>()(place));
  } else if (place != usual && !usual.empty() && access(usual.c_str(), F_OK) != 0 &&
             unsafeFileSystemOf(nearestExisting(usual))) {
    commands = " && " + commandsToLink(usual, target);  // For those who lack XDG_STATE_HOME.
  }
  return "To keep it on each machine's own disk, run: " + commandsToLink(place, target) + commands;
}

}  // namespace

std::string defaultPlace() {
  const std::string user = environmentValue("HOME");
  return user.empty() ? "" : absolutePath(user) + "/.local/state/bg";
}

std::string throughDanglingLinks(std::string path) {
  constexpr int kMostLinks = 40;  // As in the kernel.
  std::string part = path;
  for (int links = 0; links < kMostLinks && part != "/" && access(part.c_str(), F_OK) != 0;) {
    if (const std::optional<std::string> target = tryReadLink(part)) {
      const std::filesystem::path whole = std::filesystem::path(parentOf(part)) / *target;
      path = absolutePath(whole.string()) + path.substr(part.size());
      part = path;
      ++links;
    } else {
      part = parentOf(part);
    }
  }
  return path;
}

std::string nearestExisting(std::string path) {
  path = throughDanglingLinks(std::move(path));
  while (path != "/" && access(path.c_str(), F_OK) != 0) path = parentOf(path);
  return path;
}

void refuseUnsafeFileSystem(const std::string& folder, const std::string& place) {
  if (const std::optional<std::string> kind = unsafeFileSystemOf(folder)) {
    throw Error(formatted("Cannot use the store {}: it is on a {}, where SQLite is not safe. {}",
                          place, *kind, remedyFor(place)));
  }
}

}  // namespace bg
