#pragma once

#include <map>
#include <set>
#include <string>

#include "store/base/clock.hpp"
#include "store/base/file.hpp"
#include "store/model/home.hpp"
#include "store/model/task.hpp"

struct inotify_event;

namespace bg {

/// The reader of this process's standard output has gone.
struct ReaderGone {};

/// Blocks in the kernel until something happens to tasks or to the store. Subscribe first and read
/// the state second; an event then says only that the state is worth reading again.
///
/// Tasks are watched through their lifelines while descriptors last, and through one inotify
/// instance beyond that. It is made only when needed, since a user has few and closing one is slow.
class Watcher {
 public:
  struct Events {
    TaskIds released;  ///< Their supervisors have let go: they have ended, or are lost.
    TaskIds grown;     ///< They may have new output.
    bool storeChanged = false;
    bool input = false;
    bool timedOut = false;
  };

  explicit Watcher(Home home);

  /// The task is reported as released once, at the next wait if it is so already.
  void watchTask(const std::string& id);

  /// Reports every task that is released from now on, every write and every claim that is dropped.
  /// The store need not exist yet.
  void watchStore();

  void watchOutput(const std::string& id);
  void unwatchOutput(const std::string& id);

  /// Ends a wait when the descriptor is readable; -1 for none.
  void watchInput(int descriptor) { input_ = descriptor; }

  /// Makes wait() throw ReaderGone when that happens.
  void watchReader() { watchesReader_ = true; }

  /// May return with no event, after a signal.
  Events wait(Instant deadline = kNever);

 private:
  int addWatch(const std::string& path, uint32_t mask);
  void hold(const std::string& id);
  void subscribeToStore();
  void readNotices();
  void takeNotice(const inotify_event& notice);
  void recoverFromOverflow();

  Home home_;
  size_t descriptorBudget_;
  std::map<std::string, Fd> lifelines_;
  std::set<std::string> beyondBudget_;
  std::map<int, std::string> outputs_;
  Fd inotify_;
  int lifelinesWatch_ = -1;
  int locksWatch_ = -1;
  int ancestorWatch_ = -1;
  int input_ = -1;
  bool watchesStore_ = false;
  bool watchesReader_ = false;
  Events events_;
};

}  // namespace bg
