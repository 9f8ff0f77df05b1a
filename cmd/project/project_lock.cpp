#include "cmd/project/project_lock.hpp"

#include <unistd.h>

#include <functional>

#include "cmd/cli/console.hpp"
#include "store/base/error.hpp"

namespace bg {

ProjectLock::ProjectLock(const Home& home, const std::string& place) {
  const std::string path = home.locks() + "/projects";
  file_ = openFile(path, O_RDWR | O_CREAT);
  struct flock byte {};
  byte.l_type = F_WRLCK;
  byte.l_start = static_cast<off_t>(std::hash<std::string>()(place) >> 2);
  byte.l_len = 1;
  if (fcntl(file_.get(), F_SETLK, &byte) == 0) return;
  if (isatty(STDERR_FILENO) != 0) warn("Waiting for another bg-up or bg-down in this project");
  while (fcntl(file_.get(), F_SETLKW, &byte) != 0) {
    if (errno != EINTR) throw SystemError("lock", path);
  }
}

}  // namespace bg
