#pragma once

#include <functional>
#include <list>
#include <optional>
#include <string>

#include "store/base/file.hpp"

namespace bg {

/// Calls on Slurm, which can take seconds, made without blocking the caller. Each runs in a fork of
/// this process, one at a time and in order. The caller reaps its children and reports them here.
class CallQueue {
 public:
  struct Call {
    /// Runs in the fork, with memory as it is when its turn comes, and without our descriptors.
    std::function<std::string()> work;
    /// Runs here, with what `work` returned. It may add calls.
    std::function<void(const std::string&)> then = [](const std::string&) {};
    /// What `then` gets if `work` throws, or its process cannot be made or is killed.
    std::string otherwise;
  };

  CallQueue() = default;
  CallQueue(const CallQueue&) = delete;
  CallQueue& operator=(const CallQueue&) = delete;
  ~CallQueue() { cancel(); }

  void add(Call call);
  void childExited(int pid, int waitStatus);
  [[nodiscard]] bool busy() const { return !queue_.empty(); }

  /// Kills the one that runs and forgets them all.
  void cancel();

 private:
  void startNext();
  bool start();
  void finish(const std::optional<std::string>& answer);

  std::list<Call> queue_;
  int pid_ = 0;  ///< Of the first in the queue, while it runs.
  Fd answer_;
};

}  // namespace bg
