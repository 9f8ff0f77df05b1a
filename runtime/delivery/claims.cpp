#include "runtime/delivery/claims.hpp"

#include "store/base/error.hpp"

namespace bg {
namespace {

bool setLock(const Fd& file, std::string_view id, short type) {
  struct flock byte {};
  byte.l_type = type;
  byte.l_start = std::stoll(std::string(id.substr(1)), nullptr, 16);
  byte.l_len = 1;
  return fcntl(file.get(), F_SETLK, &byte) == 0;
}

/// Past the bytes of the IDs, each owner has as many for its end orders.
struct flock runLock(std::string_view owner, int64_t first, int64_t last, short type) {
  constexpr size_t kOwnerPlaces = size_t{1} << 30;
  const auto place = static_cast<int64_t>(std::hash<std::string_view>()(owner) % kOwnerPlaces) + 1;
  struct flock run {};
  run.l_type = type;
  run.l_start = (place << 32) + first;
  run.l_len = last - first + 1;
  return run;
}

}  // namespace

bool Claims::take(std::string_view id) {
  return lock(id, F_WRLCK);
}

void Claims::share(std::string_view id) {
  lock(id, F_RDLCK);
}

bool Claims::lock(std::string_view id, short type) {
  if (!file_) file_ = openFile(path_, O_RDWR | O_CREAT);
  if (setLock(file_, id, type)) return true;
  if (errno != EAGAIN && errno != EACCES) throw SystemError("lock", path_);
  return false;
}

void Claims::holdRun(std::string_view owner, int64_t first, int64_t last) {
  // Shared, since two runs may overlap where nothing is pending.
  struct flock run = runLock(owner, first, last, F_RDLCK);
  if (fcntl(file_.get(), F_SETLK, &run) != 0) throw SystemError("lock", path_);
}

bool Claims::inOthersRun(std::string_view owner, int64_t endOrder) const {
  struct flock run = runLock(owner, endOrder, endOrder, F_WRLCK);
  return fcntl(file_.get(), F_GETLK, &run) == 0 && run.l_type != F_UNLCK;
}

void Claims::release(std::string_view id) {
  if (file_) setLock(file_, id, F_UNLCK);
}

}  // namespace bg
