#pragma once

#include <csignal>
#include <optional>
#include <string>

#include "runtime/process/child.hpp"
#include "runtime/process/process.hpp"
#include "store/model/recipe.hpp"

namespace bg {

// What bg-terminal is started with.
inline constexpr int kTaskInputDescriptor = 0;  ///< A terminal's master, or a pipe to write to.
inline constexpr int kRelayDescriptor = 1;      ///< For what the command writes to that terminal.
inline constexpr int kListenerDescriptor = 2;

/// Tells the bg-terminal of a pipe that the attempt is over. That of a terminal sees it hang up.
inline constexpr int kAttemptOverSignal = SIGUSR1;

/// The supervisor's side of an interactive attempt: its input, and the bg-terminal that serves it.
///
/// That is a process of its own, so that no output can crash or hang a supervisor through the
/// emulator. The terminal is held open here, and a bg-terminal that dies is replaced.
class TaskTerminal {
 public:
  /// Connects `command` to the input, and with --pty sends its output through the terminal first.
  /// `listener` must outlive this. Throws SystemError.
  TaskTerminal(Home home, std::string id, const Recipe& recipe, int listener, ChildPlan& command);

  /// Once the command has been forked.
  void begin();

  /// The command has exited or is being given up. A terminal's output ends once all of it is passed
  /// on and no process holds the terminal.
  void commandEnded() { commandEnd_.close(); }

  /// Lets bg-terminal go, once the output has ended or nothing more is wanted of it.
  void end();

  /// Reports a reaped child. Says whether it was bg-terminal.
  bool reaped(int pid, int waitStatus);

  /// As commandEnded, and leaves the end of the output to the present bg-terminal alone. Says
  /// whether output passes through that.
  bool drain();

 private:
  void prepareServer();

  Home home_;
  std::string id_;
  int listener_;
  bool hasScreen_;
  Fd ourEnd_;
  Fd commandEnd_;
  Fd relay_;
  std::optional<Child> server_;
  int replacements_ = 0;
};

/// What a command needs to know of its terminal under --pty. Before the recipe's own variables.
void describeTerminal(const Recipe& recipe, Environment& environment);

}  // namespace bg
