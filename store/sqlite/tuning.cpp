#include "store/sqlite/tuning.hpp"

#include <sqlite3.h>

#include <utility>

namespace bg {

void tuneSqlite() {
  static bool tuned = false;
  if (std::exchange(tuned, true)) return;
  sqlite3_config(SQLITE_CONFIG_SINGLETHREAD);
  sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  sqlite3_config(SQLITE_CONFIG_PAGECACHE, nullptr, 0, 0);  // No pages ahead of need.
}

}  // namespace bg
