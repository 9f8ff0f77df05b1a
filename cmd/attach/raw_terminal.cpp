#include "cmd/attach/raw_terminal.hpp"

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/process/descriptors.hpp"
#include "runtime/process/signals.hpp"
#include "store/base/error.hpp"

namespace bg {
namespace {

// Without wrapping, a row that is too wide for a moment cannot scroll the screen.
constexpr std::string_view kEnterScreen = "\033[?1049h\033[?7l\033[H\033[2J";

// It cancels a half-written sequence, and then undoes all that a Frame can set.
constexpr std::string_view kLeaveScreen =
    "\030\033[0m\033[?1l\033>\033[?2004l\033[?1000l\033[?1002l\033[?1003l\033[?1006l\033[?7h"
    "\033[?25h\033[?1049l";

}  // namespace

RawTerminal::RawTerminal() {
  if (tcgetattr(STDIN_FILENO, &before_) != 0) throw SystemError("read", "the terminal's modes");
  raw_ = before_;
  cfmakeraw(&raw_);
  Pipe pipe = makePipe();
  alive_ = std::move(pipe.writer);
  {
    const AllSignalsBlocked blocked;
    keeper_ = fork();
    if (keeper_ == 0) restoreWhenClosed(pipe.reader.get());
  }
  if (keeper_ < 0) throw SystemError("create a process for", "the terminal");
  setpgid(keeper_, keeper_);  // Out of reach of `kill -9 %1`.
  tcsetattr(STDIN_FILENO, TCSADRAIN, &raw_);
  writeFully(STDOUT_FILENO, kEnterScreen);
}

RawTerminal::~RawTerminal() {
  restore();
  kill(keeper_, SIGKILL);
  waitpid(keeper_, nullptr, 0);
}

void RawTerminal::restore() const {
  // A shell that has seen us die may have set modes of its own already.
  termios modes{};
  if (tcgetattr(STDIN_FILENO, &modes) == 0 && modes.c_lflag == raw_.c_lflag) {
    tcsetattr(STDIN_FILENO, TCSANOW, &before_);
  }
  writeFully(STDOUT_FILENO, kLeaveScreen);
}

void RawTerminal::restoreWhenClosed(int pipe) const {
  pollfd parent{dup2(pipe, STDERR_FILENO), POLLIN, 0};
  closefrom(STDERR_FILENO + 1);
  TEMP_FAILURE_RETRY(poll(&parent, 1, -1));
  restore();
  _exit(0);
}

}  // namespace bg
