#pragma once

#include <csignal>
#include <memory>
#include <optional>
#include <string>

#include "runtime/process/child.hpp"
#include "runtime/process/process.hpp"
#include "runtime/terminal/terminal_output.hpp"
#include "store/model/recipe.hpp"

namespace bg {

// What bg-terminal is started with. A supervisor of 0.2.0, which may start it after an
// upgrade, gives it the pipe itself, and in place of the feed a pipe to relay the output to.
inline constexpr int kTaskInputDescriptor = 0;  ///< A terminal's master, or the deposit of a pipe.
inline constexpr int kFeedDescriptor = 1;       ///< What the command writes to that terminal.
inline constexpr int kListenerDescriptor = 2;

/// Tells the bg-terminal of a pipe that the attempt is over. That of a terminal sees its feed end.
inline constexpr int kAttemptOverSignal = SIGUSR1;

/// The supervisor's side of an interactive attempt: its input, and the bg-terminal that serves it.
///
/// That is a process of its own, so that no output can crash or hang a supervisor through the
/// emulator. The input is held open here, so the task notices nothing when a bg-terminal dies,
/// and that is replaced.
class TaskTerminal {
 public:
  /// Connects `command` to the input, and with --pty its output to the terminal too.
  /// `listener` must outlive this. Throws SystemError.
  TaskTerminal(Home home, std::string id, const Recipe& recipe, int listener, ChildPlan& command);

  /// Once the command has been forked.
  void begin();

  /// The command has exited or is being given up. A terminal's output ends once all of it is passed
  /// on and no process holds the terminal.
  void commandEnded() { commandEnd_.close(); }

  /// With --pty, which takes the place of the attempt's own channel. Otherwise null.
  [[nodiscard]] TerminalOutput* output() const { return output_.get(); }

  /// Lets bg-terminal go and closes the input, once the output has ended.
  void end();

  /// As end, but first saves the output that has arrived, and gives the screen time to follow.
  void finish(OutputWriter& writer);

  /// Reports a reaped child. Says whether it was bg-terminal.
  bool reaped(int pid, int waitStatus);

 private:
  void prepareServer();
  void dismissServer();

  Home home_;
  std::string id_;
  int listener_;
  Fd ourEnd_;
  Fd commandEnd_;
  std::unique_ptr<TerminalOutput> output_;
  std::optional<Child> server_;
  int replacements_ = 0;
};

/// What a command needs to know of its terminal under --pty. Before the recipe's own variables.
void describeTerminal(const Recipe& recipe, Environment& environment);

}  // namespace bg
