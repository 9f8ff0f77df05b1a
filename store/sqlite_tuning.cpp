#include "store/sqlite_tuning.hpp"

#include <sqlite3.h>
#include <sys/stat.h>

namespace bg {
namespace {

int declineToOpenFolder(const char* /*path*/, int* /*descriptor*/) { return SQLITE_CANTOPEN; }

}  // namespace

void tuneSqlite() {
  // Each is refused, harmlessly, once SQLite is initialised.
  sqlite3_config(SQLITE_CONFIG_SINGLETHREAD);
  sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  sqlite3_config(SQLITE_CONFIG_PAGECACHE, nullptr, 0, 0);  // No pages ahead of need.
}

void skipFolderSyncIfDone(const std::string& logPath) {
  constexpr off_t kLogHeaderBytes = 32;
  struct stat log {};
  const bool done = stat(logPath.c_str(), &log) == 0 && log.st_size > kLogHeaderBytes;
  sqlite3_vfs* system = sqlite3_vfs_find(nullptr);
  system->xSetSystemCall(system, "openDirectory",
                         done ? reinterpret_cast<sqlite3_syscall_ptr>(declineToOpenFolder) : nullptr);
}

}  // namespace bg

/// Stands in, in a static link, for the parts of SQLite that bg never uses: see store/CMakeLists.txt.
extern "C" int bgUnusedSqliteFeature() { return SQLITE_OK; }
