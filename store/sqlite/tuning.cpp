#include "store/sqlite/tuning.hpp"

#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

namespace bg {
namespace {

int declineToOpenFolder(const char* /*path*/, int* /*descriptor*/) {
  return SQLITE_CANTOPEN;
}

/// The first connection to a store has the log's index rebuilt by cutting its file to 3 bytes, a
/// length that SQLite uses for nothing else. Wiping the index's header has the same effect, as it
/// does after a writer's crash, but keeps the file's pages. That is quicker, and lets a store be
/// opened on a full disk.
int truncateOrWipeIndex(int descriptor, off_t length) {
  if (length != 3) return ftruncate(descriptor, length);
  constexpr std::array<char, 136> kBlankHeader{};
  const ssize_t written = pwrite(descriptor, kBlankHeader.data(), kBlankHeader.size(), 0);
  return written == std::ssize(kBlankHeader) ? 0 : ftruncate(descriptor, length);
}

void replaceSystemCall(const char* name, sqlite3_syscall_ptr replacement) {
  sqlite3_vfs* system = sqlite3_vfs_find(nullptr);
  system->xSetSystemCall(system, name, replacement);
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
  sqlite3_config(SQLITE_CONFIG_SINGLETHREAD);
  sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  sqlite3_config(SQLITE_CONFIG_PAGECACHE, nullptr, 0, 0);  // No pages ahead of need.
  if (isTestedSqlite() && !getenv("NOWIPE")) {
    replaceSystemCall("ftruncate", reinterpret_cast<sqlite3_syscall_ptr>(truncateOrWipeIndex));
  }
}

void skipFolderSyncIfDone(const std::string& logPath) {
  constexpr off_t kLogHeaderBytes = 32;
  struct stat log {};
  const bool done =
      !getenv("NOSKIP") && stat(logPath.c_str(), &log) == 0 && log.st_size > kLogHeaderBytes;
  replaceSystemCall("openDirectory",
                    done ? reinterpret_cast<sqlite3_syscall_ptr>(declineToOpenFolder) : nullptr);
}

}  // namespace bg
