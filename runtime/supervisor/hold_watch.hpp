#pragma once

#include <poll.h>

#include <string>

#include "runtime/ipc/inotify.hpp"
#include "runtime/output/writer.hpp"

namespace bg {

/// Lets the writer of an output wait, in its own poll loop, for readers who hold old bytes of it.
/// It costs nothing until the output has passed its cap for such a reader's sake.
class HoldWatch {
 public:
  HoldWatch(const Home& home, std::string id) : home_(home), id_(std::move(id)) {}

  /// Brings the output back within its cap, and says whether readers have let it.
  bool makeRoom(OutputWriter& output);

  /// What to wait for if they had not, at the last try.
  [[nodiscard]] int descriptor() const { return waiting_ ? inotify_.descriptor() : -1; }
  [[nodiscard]] Instant deadline() const { return waiting_ ? retryAt_ : kNever; }

  /// After a poll on descriptor(): whether to try again.
  [[nodiscard]] bool due(const pollfd& source) const {
    return source.revents != 0 || now() >= deadline();
  }

 private:
  const Home& home_;
  std::string id_;
  Inotify inotify_;
  bool waiting_ = false;
  Instant retryAt_ = kNever;
};

}  // namespace bg
