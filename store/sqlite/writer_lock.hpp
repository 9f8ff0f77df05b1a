#pragma once

#include "store/base/clock.hpp"
#include "store/base/file.hpp"
#include "store/base/stops_held.hpp"
#include "store/model/home.hpp"

namespace bg {

/// The one lock around every write, checkpoint and migration.
///
/// Writers queue for it in the kernel, where SQLite's own lock would have them sleep and retry. It
/// also keeps a write and a checkpoint apart, which SQLite's WAL-reset bug (3.7.0 to 3.51.2) needs
/// together. The file is opened for each hold, so its close tells watchers that the store may have
/// changed, even when the writer crashed.
class WriterLock {
 public:
  /// Throws StoreError if the lock is still held at `deadline`. A `quiet` hold tells no watcher.
  WriterLock(const Home& home, Instant deadline, bool quiet = false);

  /// A second lock, taken before the first, under which a durable task is settled or revived. A
  /// settler could otherwise kill the new attempt among the remains of the old.
  static WriterLock forRevival(const Home& home, Instant deadline) {
    return {home, home.revivalLock(), deadline, true};
  }

 private:
  WriterLock(const Home& home, const std::string& path, Instant deadline, bool quiet);

  StopsHeld stops_;
  Fd file_;
};

/// One of a few seats, for a supervisor to hold from before it connects. Each open connection makes
/// every SQLite lock dearer, so thousands that waited for the writer lock would bring the store to
/// a halt. Nothing if none has come free by `deadline`. A seat guards no data: where none can be
/// made, the descriptor is empty.
std::optional<Fd> takeSeat(const Home& home, Instant deadline);

/// "process 12 (bg-run), which is stopped. Resume it with: kill -CONT 12", if the lock on `path` is
/// held by a process that is stopped.
std::optional<std::string> stoppedHolderOf(const std::string& path);

/// The pid of another process that has a POSIX lock on that byte of a file.
std::optional<int> holderOfByte(const std::string& path, off_t offset);

}  // namespace bg
