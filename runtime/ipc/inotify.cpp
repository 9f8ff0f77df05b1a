#include "runtime/ipc/inotify.hpp"

#include <sys/inotify.h>
#include <unistd.h>

#include <array>

#include "store/base/error.hpp"

namespace bg {

int Inotify::add(const std::string& path, uint32_t mask) {
  if (!instance_) instance_ = Fd(inotify_init1(IN_CLOEXEC | IN_NONBLOCK));
  const int watch = instance_ ? inotify_add_watch(instance_.get(), path.c_str(), mask) : -1;
  if (watch >= 0 || errno == ENOENT) return watch;
  if (errno != EMFILE && errno != ENOSPC) throw SystemError("watch", path);
  throw Error(formatted("Cannot watch {}: a limit is reached. Raise {}", path,
                        instance_ ? "the sysctl fs.inotify.max_user_watches"
                                  : "the sysctl fs.inotify.max_user_instances, or ulimit -n"));
}

void Inotify::remove(int watch) {
  inotify_rm_watch(instance_.get(), watch);
}

void Inotify::read(const std::function<void(const Notice&)>& take) {
  alignas(inotify_event) std::array<char, 16384> buffer;
  const ssize_t size = ::read(instance_.get(), buffer.data(), buffer.size());
  for (ssize_t offset = 0; offset < size;) {
    const auto& event = *reinterpret_cast<const inotify_event*>(buffer.data() + offset);
    take({event.wd, event.mask, event.len > 0 ? event.name : ""});
    offset += static_cast<ssize_t>(sizeof event + event.len);
  }
}

}  // namespace bg
