#include "runtime/watch/change_watch.hpp"

#include <poll.h>
#include <sys/inotify.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <list>

#include "runtime/output/warning_log.hpp"
#include "runtime/process/descriptors.hpp"
#include "runtime/watch/ignored.hpp"
#include "runtime/watch/watched_path.hpp"
#include "store/base/error.hpp"

namespace bg {
namespace {

Millis sinceEpoch(Instant time) {
  return std::chrono::floor<Millis>(time.time_since_epoch());
}

/// Gathers changes until there is a lull.
class BurstGatherer {
 public:
  void add(WatchedPath::Change change, Instant time) {
    if (files_.empty()) first_ = time;
    if (files_.try_emplace(std::move(change.path), change.created).second) lastNew_ = time;
    last_ = time;
  }

  [[nodiscard]] Instant due() const {
    // A save is answered at once. What writes many files is a program, and may stall on the way.
    constexpr size_t kMostOfSave = 16;
    if (files_.empty()) return kNever;
    const Millis lull = files_.size() > kMostOfSave ? 500ms : 40ms;
    // What never rests must not keep a save from being answered.
    return std::max(std::min({last_ + lull, lastNew_ + 1s, first_ + 10s}), notBefore_);
  }

  void putOff() { notBefore_ = now() + 40ms; }

  Burst take() {
    Burst burst{.firstSeen = sinceEpoch(first_), .lastSeen = sinceEpoch(last_)};
    const Millis wallAhead = Millis(unixMillis()) - sinceEpoch(now());
    for (const auto& [path, created] : std::exchange(files_, {})) {
      struct stat facts {};
      if (stat(path.c_str(), &facts) == 0) {
        const Millis written(facts.st_ctim.tv_sec * 1000 + facts.st_ctim.tv_nsec / 1'000'000);
        burst.lastWritten = std::max(burst.lastWritten, written - wallAhead);
      } else if (created && lstat(path.c_str(), &facts) != 0) {
        continue;  // It came and went.
      }
      (created ? burst.created : burst.changed).push_back(path);
    }
    burst.lastWritten = std::min(burst.lastWritten, burst.lastSeen);
    return burst;
  }

 private:
  std::map<std::string, bool> files_;  ///< Whether each was created.
  Instant first_;
  Instant lastNew_;
  Instant last_;
  Instant notBefore_;
};

void takeNotices(Inotify& inotify, std::list<WatchedPath>& watched, BurstGatherer& gatherer) {
  // Many reads, since git is then asked once for them all.
  constexpr int kMostReads = 64;
  bool more = true;
  for (int reads = 0; std::exchange(more, false) && reads < kMostReads; ++reads) {
    inotify.read([&](const Inotify::Notice& notice) {
      more = true;
      bool used = false;
      for (WatchedPath& path : watched) used |= path.take(notice);
      if (!used) inotify.remove(notice.watch);
    });
  }
  const Instant seen = now();
  for (WatchedPath& path : watched) {
    for (WatchedPath::Change& change : path.changes()) gatherer.add(std::move(change), seen);
  }
}

void watchForChanges(const Home& home, const std::string& id, const std::vector<std::string>& paths,
                     Handoff& supervisor) {
  std::set<std::string> warned;
  const auto warn = [&](const std::string& text) {
    if (warned.insert(text).second) logWarning(home, id, text);
  };
  Inotify inotify;
  std::list<WatchedPath> watched;
  for (const std::string& path : paths) watched.emplace_back(path, inotify, home, warn).changes();
  supervisor.send(Burst{});
  const auto isCheckedOut = [](const WatchedPath& path) {
    return !path.workingTree().empty() && gitIsAtWork(path.workingTree());
  };
  for (BurstGatherer gatherer;;) {
    std::array<pollfd, 2> sources{
        {{supervisor.descriptor(), POLLIN, 0}, {inotify.descriptor(), POLLIN, 0}}};
    const Instant asked = now();
    poll(sources.data(), sources.size(), pollTimeout(gatherer.due()));
    if (sources[0].revents != 0) return;
    const bool noticed = sources[1].revents != 0;
    if (noticed) takeNotices(inotify, watched, gatherer);
    // The time that the notices took was no lull.
    if ((noticed ? asked : now()) < gatherer.due()) continue;
    if (std::ranges::any_of(watched, isCheckedOut)) {
      gatherer.putOff();
    } else if (const Burst burst = gatherer.take();
               !burst.changed.empty() || !burst.created.empty()) {
      supervisor.send(burst);
    }
  }
}

/// Leaves by _exit, since the supervisor's objects are not this process's.
[[noreturn]] void becomeWatcher(const std::string& store, const std::string& id,
                                const std::vector<std::string>& paths, int link, int parent) {
  constexpr int kLink = STDERR_FILENO + 1;
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent || dup2(link, kLink) < 0)
    _exit(1);
  // Among them are the lifeline and pipes whose end someone waits for.
  closefrom(kLink + 1);
  Handoff supervisor{Fd(kLink)};
  try {
    watchForChanges(Home(store), id, paths, supervisor);
  } catch (const std::exception& error) {
    supervisor.send(Burst{.error = error.what()});
  }
  _exit(0);
}

}  // namespace

ChangeWatch::ChangeWatch(const Home& home, const std::string& id,
                         const std::vector<std::string>& paths) {
  auto [ourEnd, itsEnd] = makeSocketPair("the watcher of files");
  const std::string store = home.root();
  const int parent = getpid();
  const int pid = fork();
  if (pid == 0) becomeWatcher(store, id, paths, itsEnd.get(), parent);
  if (pid < 0) throw SystemError("create a process for", "--watch");
  itsEnd.close();
  link_ = Handoff(std::move(ourEnd));
  if (const std::optional<std::string> error = take().error) throw Error(*error);
}

Burst ChangeWatch::take() {
  return link_.receive<Burst>().value_or(
      Burst{.error = "Lost: the process that watched its files died"});
}

}  // namespace bg
