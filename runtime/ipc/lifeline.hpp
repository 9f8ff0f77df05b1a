#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/base/clock.hpp"
#include "store/base/file.hpp"
#include "store/model/home.hpp"
#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

// A task's lifeline is a FIFO, run/<id>, whose only reader is the task's supervisor, from before
// the row is visible until after the terminal commit. The kernel makes it three things at once:
//
//   a lock     opening it to write fails once the reader is gone. Gone, and the row read after
//              that still running, means lost, whatever has become of pids or the boot.
//   a wait     poll() on the write end reports POLLERR the moment the reader goes.
//   a mailbox  requests written to it wake the supervisor.
//
// A FIFO that was deleted still works, through its supervisor's entry in /proc. A detour is a note
// in its place that says where: a symbolic link to nowhere, whose text is the supervisor's pid.

namespace bg {

struct Request {
  enum class Kind : int32_t {
    Review,
    Stop,
    Shutdown,
    CapPassed,  ///< From a batch's runner, which writes the output itself.
    Restart,
    Reported,  ///< By bg-report, which ends a silence.
    Alerted,   ///< Another process is recording an alert.
    Paused,    ///< Its job on a cluster, where the supervisor cannot see that.
    Resumed
  };

  Kind kind = Kind::Review;
  int32_t turnMs = 0;    ///< How long a stop may wait for the task's dependents to stop first.
  int64_t graceMs = -1;  ///< Negative for the task's own grace.
};

/// The supervisor's end.
class Lifeline {
 public:
  /// Throws SystemError, with EEXIST if the id is taken.
  Lifeline(const Home& home, std::string_view id);

  [[nodiscard]] int descriptor() const { return reader_.get(); }

  /// The next request that has arrived, without waiting for one.
  std::optional<Request> take();

  /// Shows that the launch is over, so that a missing row is no longer one that is still to come.
  void markRecorded() const;

 private:
  Fd reader_;
  Fd writer_;  ///< Keeps the reader from seeing end of file whenever a visitor leaves.
};

/// The write end, for poll(); empty if the supervisor has let go.
Fd openLifeline(const Home& home, std::string_view id);

inline bool isSupervised(const Home& home, std::string_view id) {
  return static_cast<bool>(openLifeline(home, id));
}

/// Whether Lifeline::markRecorded() was called, or a detour laid.
bool wasRecorded(const Home& home, std::string_view id);

/// The store whose lifeline for `id` the process has open, deleted or not.
struct HeldLifeline {
  std::string store;
  std::string link;  ///< The descriptor, in /proc.
};
std::optional<HeldLifeline> lifelineHeldBy(int pid, std::string_view id);

/// For a lifeline that does not answer: lays a detour if the task's supervisor still holds it, and
/// says whether it does. Throws SystemError.
bool mendLifeline(const Home& home, const Task& task);

/// Does nothing if the supervisor has let go. The caller must be ignoring SIGPIPE.
void sendRequest(const Home& home, std::string_view id, const Request& request);

/// Commits, having asked the supervisors of `wake` to review their tasks.
void commitAndWake(Transaction& transaction, const TaskIds& wake);

}  // namespace bg
