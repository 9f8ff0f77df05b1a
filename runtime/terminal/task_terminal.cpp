#include "runtime/terminal/task_terminal.hpp"

#include <poll.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "runtime/output/warning_log.hpp"
#include "runtime/process/signals.hpp"
#include "runtime/process/tree.hpp"
#include "runtime/terminal/deposit.hpp"
#include "store/base/error.hpp"

namespace bg {
namespace {

// Each crash uses up the output that caused it. The limit is for one that has another cause.
constexpr int kMostReplacements = 1000;

}  // namespace

TaskTerminal::TaskTerminal(Home home, std::string id, const Recipe& recipe, int listener,
                           ChildPlan& command)
    : home_(std::move(home)), id_(std::move(id)), listener_(listener) {
  if (recipe.pty) {
    Pipe ends = makePseudoTerminal();
    ourEnd_ = std::move(ends.reader);
    commandEnd_ = std::move(ends.writer);
    output_ = std::make_unique<TerminalOutput>(ourEnd_.get());
    command.output = command.errors = commandEnd_.get();
    command.ownTerminal = true;
  } else {
    Pipe ends = makePipe();
    commandEnd_ = std::move(ends.reader);
    fcntl(commandEnd_.get(), F_SETFL, 0);
    fcntl(ends.writer.get(), F_SETFL, O_NONBLOCK);
    ourEnd_ = deposit(ends.writer.get());
  }
  command.input = commandEnd_.get();
  prepareServer();
}

void TaskTerminal::prepareServer() {
  const Fd nothing = output_ ? Fd() : openFile("/dev/null", O_WRONLY);
  ChildPlan plan{.argv = {siblingExecutable(kTerminalName), id_},
                 .input = ourEnd_.get(),
                 .output = output_ ? output_->screenEnd() : nothing.get(),
                 .errors = listener_};
  if (access(plan.argv[0].c_str(), X_OK) != 0) throw SystemError("run", plan.argv[0]);
  // With the ID of a task that encloses this one, it would be taken for that one's remains.
  plan.environment.unset("BG_TASK_ID").set("BG_HOME", home_.root());
  server_.emplace(plan);
}

void TaskTerminal::begin() {
  if (server_) server_->release();
  // A sender learns that the task has closed its pipe only if we keep no copy.
  if (!output_) commandEnd_.close();
}

void TaskTerminal::dismissServer() {
  if (server_) kill(server_->pid(), output_ ? SIGKILL : kAttemptOverSignal);
  server_.reset();
  if (output_) output_->giveUpScreen();
}

void TaskTerminal::end() {
  dismissServer();
  output_.reset();
  ourEnd_.close();
}

void TaskTerminal::finish(OutputWriter& writer) {
  commandEnded();
  if (output_) {
    // Only a survivor, or a bg-terminal that stands still, makes this last.
    for (const Instant deadline = now() + 3s; !output_->ended() && now() < deadline;) {
      pollfd source{output_->descriptor(), POLLIN, 0};
      poll(&source, 1, pollTimeout(deadline));
      output_->relayTo(writer);
    }
    dismissServer();
    output_->relayTo(writer);
  }
  end();
}

bool TaskTerminal::reaped(int pid, int waitStatus) {
  if (!server_ || pid != server_->pid()) return false;
  server_.reset();
  try {
    if (waitStatus != 0 && replacements_ == 0) {
      logWarning(home_, id_, "bg-terminal: " + outcomeOfWaitStatus(waitStatus).error.value_or(""));
    }
    const bool couldRun = waitStatus == 0 || WIFSIGNALED(waitStatus);
    const bool wanted = !output_ || output_->screenEnd() >= 0;
    if (couldRun && wanted && ++replacements_ <= kMostReplacements) {
      prepareServer();
      begin();
      return true;
    }
  } catch (const Error& error) {
    logWarning(home_, id_, error.what());
  }
  // The input stays open, since nobody has ended it.
  dismissServer();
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
