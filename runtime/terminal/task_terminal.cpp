#include "runtime/terminal/task_terminal.hpp"

#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "runtime/output/warning_log.hpp"
#include "runtime/process/signals.hpp"
#include "runtime/process/tree.hpp"
#include "store/base/error.hpp"

namespace bg {
namespace {

// Each crash uses up the output that caused it. The limit is for one that has another cause.
constexpr int kMostReplacements = 1000;

}  // namespace

TaskTerminal::TaskTerminal(Home home, std::string id, const Recipe& recipe, int listener,
                           ChildPlan& command)
    : home_(std::move(home)), id_(std::move(id)), listener_(listener), hasScreen_(recipe.pty) {
  if (hasScreen_) {
    Pipe ends = makePseudoTerminal();
    ourEnd_ = std::move(ends.reader);
    commandEnd_ = std::move(ends.writer);
    relay_ = Fd(fcntl(command.output, F_DUPFD_CLOEXEC, 0));
    command.output = command.errors = commandEnd_.get();
    command.ownTerminal = true;
  } else {
    Pipe ends = makePipe();
    ourEnd_ = std::move(ends.writer);
    commandEnd_ = std::move(ends.reader);
    fcntl(commandEnd_.get(), F_SETFL, 0);
    fcntl(ourEnd_.get(), F_SETFL, O_NONBLOCK);
    relay_ = tryOpen("/dev/null", O_WRONLY);
  }
  if (!relay_) throw SystemError("set up", "the task's input");
  command.input = commandEnd_.get();
  prepareServer();
}

void TaskTerminal::prepareServer() {
  ChildPlan plan{.argv = {siblingExecutable(kTerminalName), id_},
                 .input = ourEnd_.get(),
                 .output = relay_.get(),
                 .errors = listener_};
  if (access(plan.argv[0].c_str(), X_OK) != 0) throw SystemError("run", plan.argv[0]);
  // With the ID of a task that encloses this one, it would be taken for that one's remains.
  plan.environment.unset("BG_TASK_ID").set("BG_HOME", home_.root());
  server_.emplace(plan);
}

void TaskTerminal::begin() {
  if (server_) server_->release();
  if (hasScreen_) return;
  // A pipe's ends each learn that the other has closed only if we keep no copy.
  ourEnd_.close();
  commandEnd_.close();
}

void TaskTerminal::end() {
  if (server_) kill(server_->pid(), hasScreen_ ? SIGKILL : kAttemptOverSignal);
  server_.reset();
  ourEnd_.close();
  relay_.close();
}

bool TaskTerminal::drain() {
  commandEnded();
  relay_.close();
  return hasScreen_;
}

bool TaskTerminal::reaped(int pid, int waitStatus) {
  if (!server_ || pid != server_->pid()) return false;
  server_.reset();
  try {
    if (waitStatus != 0 && replacements_ == 0) {
      logWarning(home_, id_, "bg-terminal: " + outcomeOfWaitStatus(waitStatus).error.value_or(""));
    }
    if (WIFSIGNALED(waitStatus) && ourEnd_ && relay_ && ++replacements_ <= kMostReplacements) {
      prepareServer();
      begin();
      return true;
    }
  } catch (const Error& error) {
    logWarning(home_, id_, error.what());
  }
  end();
  return true;
}

void describeTerminal(const Recipe& recipe, Environment& environment) {
  if (!recipe.pty) return;
  if (recipe.interactive) {
    environment.set("TERM", "xterm-256color").unset("LINES").unset("COLUMNS");
    return;
  }
  // Nobody can press a key. Each of these is read in preference to PAGER, or to a user's settings.
  for (const char* pager : {"PAGER", "GIT_PAGER", "MANPAGER", "SYSTEMD_PAGER", "PSQL_PAGER",
                            "GH_PAGER", "AWS_PAGER", "BAT_PAGER"}) {
    environment.set(pager, "cat");
  }
  // For a less that is run by name: draw the first page, scroll through the rest, and exit.
  environment.set("LESS", "-EXR~ +r999999999j");
}

}  // namespace bg
