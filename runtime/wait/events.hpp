#pragma once

#include <map>
#include <string>

#include "runtime/ipc/lifeline_watch.hpp"
#include "store/base/clock.hpp"
#include "store/model/home.hpp"
#include "store/model/task.hpp"

namespace bg {

/// The reader of this process's standard output has gone.
struct ReaderGone {};

/// Blocks in the kernel until something happens to tasks or to the store. Subscribe first and read
/// the state second; an event then says only that the state is worth reading again.
class Watcher {
 public:
  struct Events {
    TaskIds released;  ///< Their supervisors have let go: they have ended, or are lost.
    TaskIds grown;     ///< They may have new output.
    bool storeChanged = false;
    bool fileChanged = false;
    bool input = false;
    bool timedOut = false;
  };

  explicit Watcher(const Home& home) : home_(home), lifelines_(home, inotify_) {}
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;

  /// The task is reported as released once, at the next wait if it is so already.
  void watchTask(const std::string& id) { lifelines_.add(id); }

  /// Reports every task that is released from now on, every write and every claim that is dropped.
  /// The store need not exist yet.
  void watchStore();
  [[nodiscard]] bool watchesStore() const { return watchesStore_; }

  void watchOutput(const std::string& id);
  void unwatchOutput(const std::string& id);

  /// Reports when this one file, which must exist, has been written or is removed.
  void watchFile(const std::string& path);

  /// Ends a wait when the descriptor is readable; -1 for none.
  void watchInput(int descriptor) { input_ = descriptor; }

  /// Makes wait() throw ReaderGone when that happens.
  void watchReader() { watchesReader_ = true; }

  /// May return with no event, after a signal.
  Events wait(Instant deadline = kNever);

 private:
  void subscribeToStore();
  void takeNotice(const Inotify::Notice& notice);
  void recoverFromOverflow();

  Home home_;
  Inotify inotify_;
  LifelineWatch lifelines_;
  std::map<int, std::string> outputs_;
  int fileWatch_ = -1;
  int locksWatch_ = -1;
  int ancestorWatch_ = -1;
  int input_ = -1;
  bool watchesStore_ = false;
  bool watchesReader_ = false;
  Events events_;
};

}  // namespace bg
