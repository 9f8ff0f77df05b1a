#pragma once

#include <poll.h>

#include <csignal>
#include <functional>
#include <memory>
#include <optional>

#include "runtime/execution/execution.hpp"
#include "runtime/execution/memory_limit.hpp"
#include "runtime/output/channel.hpp"
#include "runtime/supervisor/child_plan.hpp"
#include "runtime/supervisor/port_watch.hpp"
#include "runtime/terminal/task_terminal.hpp"

namespace bg {

/// It is ignored by default, so it may come before the runner is ready for it.
inline constexpr int kRunnerReviewSignal = SIGURG;
/// Likewise. It says that the task has reported.
inline constexpr int kRunnerReportSignal = SIGWINCH;

/// Where the output of attempts goes. `last` means that the source is about to be closed.
class AttemptSink {
 public:
  virtual ~AttemptSink() = default;

  /// Moves a bounded amount of what has arrived, and closes a channel that has ended.
  virtual void take(OutputChannel& channel, Stream stream, bool last) = 0;
  /// Only for a sink of interactive attempts.
  virtual void takeTerminal(TaskTerminal& /*terminal*/, bool /*last*/) {}

  /// Passes on what is held up, and says whether there is room for more. Until there is, the
  /// command waits at its pipe, and its timeout runs on.
  virtual bool makeRoom() = 0;
  /// What to poll for while there is no room.
  [[nodiscard]] virtual pollfd roomSource() const = 0;
};

/// One run of a command: its execution and the channels that carry its output. Nothing runs before
/// begin(), and until then it can be dropped without trace, unless its plan has no gate.
class Attempt {
 public:
  using Prepare = std::function<std::unique_ptr<Execution>(const ChildPlan&)>;

  /// Connects `command` to its channels, and gives it to `prepare`. `listener` is the socket of an
  /// interactive task. Throws Error.
  Attempt(const Assignment& assignment, Lease lease, ChildPlan& command, bool splitsErrors,
          const Prepare& prepare, int listener = -1);

  void begin();

  /// Reports a reaped child. Says whether it was the attempt's own.
  bool reaped(int pid, int waitStatus);
  /// Its own child, until that is reaped.
  [[nodiscard]] std::optional<int> child() const {
    return reaped_ ? std::nullopt : state().placement.pid;
  }

  /// How the command ended, once only, after its child has been reaped.
  std::optional<Outcome> takeEnd();

  [[nodiscard]] Placement placement() const;
  [[nodiscard]] const Lease& lease() const { return lease_; }
  /// The command's, which is kept only for a task that has scripts to run beside that.
  [[nodiscard]] const std::optional<Environment>& environment() const { return environment_; }
  /// Null unless it is ready by its port.
  [[nodiscard]] PortWatch* portWatch() const { return portWatch_.get(); }
  /// Null unless it has one that is enforced here.
  [[nodiscard]] MemoryLimit* memoryLimit() const { return memoryLimit_.get(); }
  [[nodiscard]] Execution& execution() const { return *execution_; }
  [[nodiscard]] const Execution::State& state() const { return execution_->state(); }

  /// Readable when there is output to relay; -1 for a stream that has ended or is not kept apart.
  [[nodiscard]] int outputDescriptor(Stream stream) const;
  [[nodiscard]] bool outputEnded() const;

  /// With `last` it then closes, even if some process still holds the other end.
  void relayOutput(AttemptSink& sink, bool last);

 private:
  [[nodiscard]] TerminalOutput* terminalOutput() const;
  void closeCommandEnds();

  Lease lease_;
  std::optional<Environment> environment_;
  std::unique_ptr<PortWatch> portWatch_;
  std::unique_ptr<MemoryLimit> memoryLimit_;
  std::optional<std::string> memoryEnforcer_;
  OutputChannel channel_;
  std::optional<OutputChannel> errors_;
  std::optional<TaskTerminal> terminal_;
  std::unique_ptr<Execution> execution_;
  bool reaped_ = false;
  bool endTaken_ = false;
};

}  // namespace bg
