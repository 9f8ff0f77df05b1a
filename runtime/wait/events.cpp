#include "runtime/wait/events.hpp"

#include <poll.h>
#include <sys/inotify.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>

#include "runtime/ipc/lifeline.hpp"
#include "store/base/error.hpp"

namespace bg {
namespace {

size_t descriptorBudget() {
  constexpr rlim_t kMost = 256;  // Every wait hands them all to the kernel.
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return std::min(limit.rlim_cur / 4, kMost);
}

}  // namespace

Watcher::Watcher(Home home) : home_(std::move(home)), descriptorBudget_(descriptorBudget()) {}

int Watcher::addWatch(const std::string& path, uint32_t mask) {
  if (!inotify_) inotify_ = Fd(inotify_init1(IN_CLOEXEC | IN_NONBLOCK));
  const int watch = inotify_ ? inotify_add_watch(inotify_.get(), path.c_str(), mask) : -1;
  if (watch >= 0 || errno == ENOENT) return watch;
  if (errno != EMFILE && errno != ENOSPC) throw SystemError("watch", path);
  throw Error(formatted("Cannot watch {}: a limit is reached. Raise {}", path,
                        inotify_ ? "the sysctl fs.inotify.max_user_watches"
                                 : "the sysctl fs.inotify.max_user_instances, or ulimit -n"));
}

void Watcher::hold(const std::string& id) {
  beyondBudget_.erase(id);
  if (lifelines_.contains(id)) return;
  if (Fd line = openLifeline(home_, id)) {
    lifelines_.emplace(id, std::move(line));
  } else {
    events_.released.push_back(id);
  }
}

void Watcher::watchTask(const std::string& id) {
  if (lifelines_.size() < descriptorBudget_ || lifelines_.contains(id)) return hold(id);
  if (lifelinesWatch_ < 0) lifelinesWatch_ = addWatch(home_.lifelines(), IN_CLOSE_NOWRITE);
  if (isSupervised(home_, id)) {
    beyondBudget_.insert(id);
  } else {
    events_.released.push_back(id);
  }
}

void Watcher::watchStore() {
  watchesStore_ = true;
  subscribeToStore();
}

void Watcher::subscribeToStore() {
  // Until the folders exist, watch the deepest ancestor that does. Looking again after that watch
  // is set catches what was made in between.
  for (std::string watched;;) {
    locksWatch_ = addWatch(home_.locks(), IN_CLOSE_WRITE);
    lifelinesWatch_ = addWatch(home_.lifelines(), IN_CLOSE_NOWRITE);
    const bool complete = locksWatch_ >= 0 && lifelinesWatch_ >= 0;
    std::string ancestor = home_.root();
    while (access(ancestor.c_str(), F_OK) != 0 && ancestor != "/") ancestor = parentOf(ancestor);
    if (!complete && ancestor == watched) return;
    if (ancestorWatch_ >= 0) inotify_rm_watch(inotify_.get(), std::exchange(ancestorWatch_, -1));
    if (complete) return;
    ancestorWatch_ = addWatch(ancestor, IN_CREATE | IN_MOVED_TO);
    watched = ancestor;
  }
}

void Watcher::watchOutput(const std::string& id) {
  // Rotation unlinks the file, which changes its attributes.
  const int watch = addWatch(home_.output(id), IN_MODIFY | IN_ATTRIB | IN_DELETE_SELF);
  if (watch >= 0) outputs_[watch] = id;
}

void Watcher::unwatchOutput(const std::string& id) {
  std::erase_if(outputs_, [&](const auto& entry) {
    if (entry.second == id) inotify_rm_watch(inotify_.get(), entry.first);
    return entry.second == id;
  });
}

Watcher::Events Watcher::wait(Instant deadline) {
  for (bool interrupted = false; !interrupted;) {
    if (!events_.released.empty() || !events_.grown.empty() || events_.storeChanged ||
        events_.input || events_.timedOut) {
      break;
    }
    std::vector<pollfd> sources{{inotify_.get(), POLLIN, 0},
                                {input_, POLLIN, 0},
                                {watchesReader_ ? STDOUT_FILENO : -1, 0, 0}};
    for (const auto& [id, line] : lifelines_) sources.push_back({line.get(), 0, 0});
    if (poll(sources.data(), sources.size(), pollTimeout(deadline)) < 0) {
      if (errno != EINTR) throw SystemError("wait for", "tasks");
      interrupted = true;
    }
    if (sources[2].revents != 0) throw ReaderGone{};
    auto source = sources.begin() + 3;
    for (auto line = lifelines_.begin(); line != lifelines_.end(); ++source) {
      if (source->revents != 0) events_.released.push_back(line->first);
      line = source->revents != 0 ? lifelines_.erase(line) : std::next(line);
    }
    if (sources[0].revents != 0) readNotices();
    events_.input = sources[1].revents != 0;
    events_.timedOut = now() >= deadline;
  }
  for (TaskIds* ids : {&events_.released, &events_.grown}) {
    std::sort(ids->begin(), ids->end());
    ids->erase(std::unique(ids->begin(), ids->end()), ids->end());
  }
  return std::exchange(events_, {});
}

void Watcher::readNotices() {
  alignas(inotify_event) std::array<char, 16384> buffer;
  const ssize_t size = read(inotify_.get(), buffer.data(), buffer.size());
  for (ssize_t offset = 0; offset < size;) {
    const auto& notice = *reinterpret_cast<const inotify_event*>(buffer.data() + offset);
    takeNotice(notice);
    offset += static_cast<ssize_t>(sizeof notice + notice.len);
  }
}

void Watcher::takeNotice(const inotify_event& notice) {
  const bool watchEnded = (notice.mask & IN_IGNORED) != 0;
  if ((notice.mask & IN_Q_OVERFLOW) != 0) {
    recoverFromOverflow();
  } else if (const auto output = outputs_.find(notice.wd); output != outputs_.end()) {
    const std::string id = output->second;
    if (watchEnded) outputs_.erase(output);
    if ((notice.mask & IN_MODIFY) == 0) watchOutput(id);
    events_.grown.push_back(id);
  } else if (notice.wd == lifelinesWatch_ && !watchEnded) {
    // The notice can come before the kernel has let go of the FIFO, so the lifeline decides.
    const std::string id = notice.len > 0 ? notice.name : "";
    if (beyondBudget_.contains(id) || (watchesStore_ && isTaskId(id))) hold(id);
  } else if (watchesStore_ && (notice.wd == locksWatch_ || notice.wd == lifelinesWatch_ ||
                               notice.wd == ancestorWatch_)) {
    if (watchEnded || notice.wd == ancestorWatch_) subscribeToStore();
    events_.storeChanged = true;
  }
}

void Watcher::recoverFromOverflow() {
  std::set<std::string> suspects = beyondBudget_;
  if (watchesStore_) {
    subscribeToStore();
    events_.storeChanged = true;
    for (std::string& name : listDirectory(home_.lifelines())) suspects.insert(std::move(name));
  }
  for (const std::string& id : suspects) {
    if (isTaskId(id) && !isSupervised(home_, id)) hold(id);
  }
  for (const auto& [watch, id] : std::map(outputs_)) {
    watchOutput(id);
    events_.grown.push_back(id);
  }
}

}  // namespace bg
