#include "runtime/wait/events.hpp"

#include <poll.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "store/base/error.hpp"
#include "store/model/place.hpp"

namespace bg {

void Watcher::watchStore() {
  watchesStore_ = true;
  subscribeToStore();
}

void Watcher::subscribeToStore() {
  // Until the folders exist, watch the deepest ancestor that does. Looking again after that watch
  // is set catches what was made in between.
  for (std::string watched;;) {
    locksWatch_ = inotify_.add(home_.locks(), IN_CLOSE_WRITE);
    const bool complete = lifelines_.addAll() && locksWatch_ >= 0;
    const std::string ancestor = nearestExisting(home_.root());
    if (!complete && ancestor == watched) return;
    if (ancestorWatch_ >= 0) inotify_.remove(std::exchange(ancestorWatch_, -1));
    if (complete) return;
    ancestorWatch_ = inotify_.add(ancestor, IN_CREATE | IN_MOVED_TO);
    watched = ancestor;
  }
}

void Watcher::watchOutput(const std::string& id) {
  // Rotation unlinks the file, which changes its attributes.
  const int watch = inotify_.add(home_.output(id), IN_MODIFY | IN_ATTRIB | IN_DELETE_SELF);
  if (watch >= 0) outputs_[watch] = id;
}

void Watcher::unwatchOutput(const std::string& id) {
  std::erase_if(outputs_, [&](const auto& entry) {
    if (entry.second == id) inotify_.remove(entry.first);
    return entry.second == id;
  });
}

void Watcher::watchFile(const std::string& path) {
  fileWatch_ = inotify_.add(path, IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB | IN_DELETE_SELF);
}

Watcher::Events Watcher::wait(Instant deadline) {
  for (bool interrupted = false; !interrupted;) {
    if (!lifelines_.released().empty() || !events_.grown.empty() || events_.storeChanged ||
        events_.fileChanged || events_.input || events_.timedOut) {
      break;
    }
    std::vector<pollfd> sources{{inotify_.descriptor(), POLLIN, 0},
                                {input_, POLLIN, 0},
                                {watchesReader_ ? STDOUT_FILENO : -1, 0, 0}};
    lifelines_.addSources(sources);
    if (poll(sources.data(), sources.size(), pollTimeout(deadline)) < 0) {
      if (errno != EINTR) throw SystemError("wait for", "tasks");
      interrupted = true;
    }
    if (sources[2].revents != 0) throw ReaderGone{};
    lifelines_.takeEvents(std::span(sources).subspan(3));
    if (sources[0].revents != 0) {
      inotify_.read([this](const Inotify::Notice& notice) { takeNotice(notice); });
    }
    events_.input = sources[1].revents != 0;
    events_.timedOut = now() >= deadline;
  }
  events_.released = std::exchange(lifelines_.released(), {});
  for (TaskIds* ids : {&events_.released, &events_.grown}) {
    std::sort(ids->begin(), ids->end());
    ids->erase(std::unique(ids->begin(), ids->end()), ids->end());
  }
  return std::exchange(events_, {});
}

void Watcher::takeNotice(const Inotify::Notice& notice) {
  const bool watchEnded = (notice.mask & IN_IGNORED) != 0;
  const bool aboutLifelines = lifelines_.takeNotice(notice);
  if ((notice.mask & IN_Q_OVERFLOW) != 0) {
    recoverFromOverflow();
  } else if (const auto output = outputs_.find(notice.watch); output != outputs_.end()) {
    const std::string id = output->second;
    if (watchEnded) outputs_.erase(output);
    if ((notice.mask & IN_MODIFY) == 0) watchOutput(id);
    events_.grown.push_back(id);
  } else if (notice.watch == fileWatch_) {
    events_.fileChanged = true;
  } else if (watchesStore_ && (notice.watch == locksWatch_ || notice.watch == ancestorWatch_ ||
                               (aboutLifelines && watchEnded))) {
    if (watchEnded || notice.watch == ancestorWatch_) subscribeToStore();
    events_.storeChanged = true;
  }
}

void Watcher::recoverFromOverflow() {
  if (watchesStore_) {
    subscribeToStore();
    events_.storeChanged = true;
  }
  events_.fileChanged = fileWatch_ >= 0;
  for (const auto& [watch, id] : std::map(outputs_)) {
    watchOutput(id);
    events_.grown.push_back(id);
  }
}

}  // namespace bg
