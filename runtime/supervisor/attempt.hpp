#pragma once

#include <memory>
#include <optional>

#include <csignal>
#include "runtime/execution/execution.hpp"
#include "runtime/ipc/handoff.hpp"
#include "runtime/output/channel.hpp"
#include "runtime/supervisor/launch_input.hpp"
#include "runtime/terminal/task_terminal.hpp"

namespace bg {

/// A batch's command is `bg-supervisor --batch ID`, its runner.
inline constexpr std::string_view kRunnerOption = "--batch";

/// It is ignored by default, so it may come before the runner is ready for it.
inline constexpr int kRunnerReviewSignal = SIGURG;

/// One run of a task's command: its execution and the channels that carry its output. Nothing runs
/// before begin(), and until then it can be dropped without trace.
class Attempt {
 public:
  /// `listener` is the socket of an interactive task.
  Attempt(const Assignment& assignment, const Lease& lease, const LaunchInput& input, int listener);

  void begin();

  /// Reports a reaped child. Says whether it was the attempt's own.
  bool reaped(int pid, int waitStatus);

  /// How the command ended, once only, after its child has been reaped.
  std::optional<Outcome> takeEnd();

  [[nodiscard]] Placement placement() const;
  [[nodiscard]] Execution& execution() const { return *execution_; }

  /// Readable when there is output to relay; -1 for a stream that has ended or is not kept apart.
  [[nodiscard]] int outputDescriptor(Stream stream) const;
  [[nodiscard]] bool outputEnded() const;
  void relayOutput(OutputWriter& writer);

  /// Relays what has arrived and closes, even if some process still holds the other end.
  void finishOutput(OutputWriter& writer);

  /// Tells a batch's runner that its row may have changed.
  void passOnReview() const;

 private:
  [[nodiscard]] TerminalOutput* terminalOutput() const;

  std::string resultPath_;
  OutputChannel channel_;
  std::optional<OutputChannel> errors_;
  bool runsBatch_;
  std::optional<TaskTerminal> terminal_;
  std::unique_ptr<Execution> execution_;
  bool reaped_ = false;
  bool endTaken_ = false;
};

}  // namespace bg
