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

}  // namespace

bool Claims::take(std::string_view id) {
  if (!file_) file_ = openFile(path_, O_RDWR | O_CREAT);
  if (setLock(file_, id, F_WRLCK)) return true;
  if (errno != EAGAIN && errno != EACCES) throw SystemError("lock", path_);
  return false;
}

void Claims::release(std::string_view id) {
  if (file_) setLock(file_, id, F_UNLCK);
}

}  // namespace bg
