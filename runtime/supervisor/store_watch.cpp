#include "runtime/supervisor/store_watch.hpp"

#include <unistd.h>

#include <cerrno>

namespace bg {
namespace {

/// Not by inotify, of which a user has far fewer instances than tasks can wait.
void signalDeletionsIn(const Fd& folder) {
  fcntl(folder.get(), F_NOTIFY, DN_DELETE | DN_MULTISHOT);
}

/// Not by path, since a new store may have been made in the old one's place already.
bool lacks(const Fd& folder, const char* name) {
  return faccessat(folder.get(), name, F_OK, 0) != 0 && errno == ENOENT;
}

}  // namespace

bool StoreWatch::storeIsGone() {
  if (!storeFolder_) {
    storeFolder_ = tryOpen(home_.root(), O_RDONLY | O_DIRECTORY);
    if (!storeFolder_) return errno == ENOENT;
    locksFolder_ = tryOpen(home_.locks(), O_RDONLY | O_DIRECTORY);
    signalDeletionsIn(locksFolder_);
  }
  // The store's own folder only once it is being emptied: SQLite clients delete their log there.
  if (!locksFolder_ || lacks(locksFolder_, Home::kWriterLockName)) signalDeletionsIn(storeFolder_);
  return lacks(storeFolder_, Home::kDatabaseName);
}

void StoreWatch::ignoreStore() {
  storeFolder_.close();
  locksFolder_.close();
}

}  // namespace bg
