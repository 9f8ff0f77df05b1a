#include "store/sqlite/tuning.hpp"

#include <malloc.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

namespace bg {
namespace {

/// The first connection to a store has the log's index rebuilt by cutting its file to 3 bytes, a
/// length that SQLite uses for nothing else. Wiping the index's header has the same effect, as it
/// does after a writer's crash, but keeps the file's pages. That lets a store be opened
/// on a full disk.
int truncateOrWipeIndex(int descriptor, off_t length) {
  if (length != 3) return ftruncate(descriptor, length);
  constexpr std::array<char, 136> kBlankHeader{};
  const ssize_t written = pwrite(descriptor, kBlankHeader.data(), kBlankHeader.size(), 0);
  return written == std::ssize(kBlankHeader) ? 0 : ftruncate(descriptor, length);
}

int (*openFolderOf)(const char* path, int* descriptor) = nullptr;

/// Each connection syncs the store's folder with its first commit, in case it has made the log. On
/// ext4 that commits the whole journal, and takes an eighth of a launch. A log that has more than
/// its header needs none of it: whoever wrote the header synced the folder before going on.
int openFolderUnlessSynced(const char* path, int* descriptor) {
  constexpr off_t kLogHeaderBytes = 32;
  struct stat facts {};
  const bool synced = std::string_view(path).ends_with("-wal") && stat(path, &facts) == 0 &&
                      facts.st_size > kLogHeaderBytes;
  return synced ? SQLITE_CANTOPEN : openFolderOf(path, descriptor);
}

}  // namespace

bool isTestedSqlite() {
  // Those of Debian 12 and of tests/current/run.sh, without their patch levels.
  constexpr std::array kTested{3'040, 3'054};
  return std::ranges::count(kTested, sqlite3_libversion_number() / 1000) > 0;
}

void tuneSqlite() {
  static bool tuned = false;
  if (std::exchange(tuned, true)) return;
  // Room for a whole connection. Otherwise the heap grows and shrinks in a dozen steps.
  mallopt(M_TOP_PAD, 512 * 1024);
  sqlite3_config(SQLITE_CONFIG_SINGLETHREAD);
  sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  sqlite3_config(SQLITE_CONFIG_PAGECACHE, nullptr, 0, 0);  // No pages ahead of need.
  if (isTestedSqlite()) {
    sqlite3_vfs* system = sqlite3_vfs_find(nullptr);
    system->xSetSystemCall(system, "ftruncate",
                           reinterpret_cast<sqlite3_syscall_ptr>(truncateOrWipeIndex));
    openFolderOf =
        reinterpret_cast<decltype(openFolderOf)>(system->xGetSystemCall(system, "openDirectory"));
    system->xSetSystemCall(system, "openDirectory",
                           reinterpret_cast<sqlite3_syscall_ptr>(openFolderUnlessSynced));
  }
}

}  // namespace bg
