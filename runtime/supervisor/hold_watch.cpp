#include "runtime/supervisor/hold_watch.hpp"

#include <sys/inotify.h>

#include "runtime/output/hold.hpp"
#include "store/base/error.hpp"

namespace bg {

bool HoldWatch::makeRoom(OutputWriter& output) {
  waiting_ = false;
  if (output.shedExcess()) return true;
  try {
    inotify_.add(home_.readers(id_), IN_ATTRIB | IN_CLOSE_WRITE);
    inotify_.read([](const Inotify::Notice&) {});
    retryAt_ = kNever;
  } catch (const Error&) {
    retryAt_ = now() + 100ms;  // The user is out of inotify instances.
  }
  // Once more, since a reader may have moved before the watch was set.
  waiting_ = !output.shedExcess();
  return !waiting_;
}

}  // namespace bg
