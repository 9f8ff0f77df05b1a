#include "store/sqlite/stalled_store.hpp"

#include <fcntl.h>

#include "store/base/file.hpp"
#include "store/sqlite/writer_lock.hpp"

namespace bg {
namespace {

/// The pid of a process that has a POSIX lock on that byte.
std::optional<int> holderOfByte(const std::string& path, off_t offset) {
  const Fd file = tryOpen(path, O_RDONLY);
  struct flock lock {};
  lock.l_type = F_WRLCK;
  lock.l_start = offset;
  lock.l_len = 1;
  if (!file || fcntl(file.get(), F_GETLK, &lock) != 0 || lock.l_type == F_UNLCK) return {};
  return lock.l_pid;
}

}  // namespace

bool storeIsStalled(const Home& home) {
  if (stoppedHolderOf(home.writerLock())) return true;
  constexpr off_t kSqliteWriteLock = 120;  // https://sqlite.org/walformat.html#locks
  // Our own writer has the writer lock from before it has SQLite's until after. So that is looked
  // at on both sides, for a writer that comes or goes in between.
  const std::optional<int> ourWriter = holderOfByte(home.writerLock(), 0);
  const std::optional<int> writer = holderOfByte(home.database() + "-shm", kSqliteWriteLock);
  return writer && writer != ourWriter && writer != holderOfByte(home.writerLock(), 0);
}

}  // namespace bg
