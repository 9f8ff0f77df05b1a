#include "store/sqlite/stalled_store.hpp"

#include "store/sqlite/writer_lock.hpp"

namespace bg {

bool storeIsStalled(const Home& home) {
  if (stoppedHolderOf(home.writerLock())) return true;
  constexpr off_t kSqliteWriteLock = 120;  // https://sqlite.org/walformat.html#locks
  // Our own writer has the writer lock from before it has SQLite's until after. So that is looked
  // at on both sides, and SQLite's once more, for a writer that comes or goes in between.
  const std::string index = home.database() + "-shm";
  const std::optional<int> ourWriter = holderOfByte(home.writerLock(), 0);
  const std::optional<int> writer = holderOfByte(index, kSqliteWriteLock);
  return writer && writer != ourWriter && writer != holderOfByte(home.writerLock(), 0) &&
         writer == holderOfByte(index, kSqliteWriteLock);
}

}  // namespace bg
