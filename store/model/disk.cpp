#include "store/model/disk.hpp"

#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cerrno>
#include <limits>
#include <utility>

#include "store/base/file.hpp"

namespace bg {

int64_t freeBytes(const Home& home) {
  struct statvfs facts {};
  if (statvfs(home.root().c_str(), &facts) != 0 || facts.f_blocks == 0) {
    return std::numeric_limits<int64_t>::max();
  }
  return static_cast<int64_t>(facts.f_bavail * facts.f_frsize);
}

bool indexMayFault(const Home& home) {
  constexpr int64_t kIndexBytes = int64_t{64} << 10;
  struct statvfs facts {};
  if (statvfs(home.root().c_str(), &facts) != 0 ||
      std::cmp_greater_equal(facts.f_frsize, getpagesize()) ||
      facts.f_bavail * facts.f_frsize >= kIndexBytes) {
    return false;
  }
  // A try, since root may have room where the disk shows none.
  const Fd trial = tryOpen(home.root(), O_TMPFILE | O_RDWR);
  return trial && posix_fallocate(trial.get(), 0, kIndexBytes) == ENOSPC;
}

bool keepReserve(const Home& home, int64_t most) {
  const Fd file = tryOpen(home.reserve(), O_WRONLY | O_CREAT);
  if (!file) return false;
  // Some file systems give nothing unless they can give all that is asked for.
  constexpr int64_t kStep = int64_t{16} << 10;
  for (int64_t bytes = most; bytes > 0; bytes -= kStep) {
    const int failure = posix_fallocate(file.get(), 0, bytes);
    if (failure == 0) return bytes == most;
    errno = failure;
  }
  return false;
}

int64_t reservedBytes(const Home& home) {
  struct stat facts {};
  return stat(home.reserve().c_str(), &facts) == 0 ? facts.st_size : 0;
}

int64_t releaseReserve(const Home& home) {
  const int64_t bytes = reservedBytes(home);
  return unlink(home.reserve().c_str()) == 0 ? bytes : 0;
}

}  // namespace bg
