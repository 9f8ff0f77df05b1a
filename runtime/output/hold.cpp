#include "runtime/output/hold.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include "store/base/error.hpp"

namespace bg {
namespace {

/// With a `length` of 0 it has no end.
struct flock lockOnFirst(int64_t length, short type) {
  struct flock range {};
  range.l_type = type;
  range.l_len = length;
  return range;
}

}  // namespace

OutputHold::OutputHold(const Home& home, std::string_view id)
    : file_(openFile(home.readers(id), O_RDWR | O_CREAT)) {
  struct flock all = lockOnFirst(0, F_RDLCK);
  if (fcntl(file_.get(), F_SETLK, &all) != 0) throw SystemError("lock", home.readers(id));
}

void OutputHold::advanceTo(int64_t offset) {
  if (offset <= offset_) return;
  offset_ = offset;
  struct flock taken = lockOnFirst(offset, F_UNLCK);
  fcntl(file_.get(), F_SETLK, &taken);
  futimens(file_.get(), nullptr);
}

bool isHeldBefore(const Home& home, std::string_view id, int64_t offset) {
  const Fd file = tryOpen(home.readers(id), O_RDONLY);
  struct flock older = lockOnFirst(offset, F_WRLCK);
  return file && offset > 0 && fcntl(file.get(), F_GETLK, &older) == 0 && older.l_type != F_UNLCK;
}

}  // namespace bg
