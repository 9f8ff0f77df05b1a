#include "runtime/supervisor/attempt.hpp"

#include <unistd.h>

#include "runtime/backend/backend.hpp"
#include "runtime/process/tree.hpp"
#include "store/base/removal.hpp"

namespace bg {

Attempt::Attempt(const Assignment& assignment, const Lease& lease, const LaunchInput& input,
                 int listener)
    : resultPath_(Home(assignment.home).result(assignment.id)),
      channel_(assignment.recipe.pty && !assignment.recipe.interactive),
      runsBatch_(assignment.recipe.batch) {
  const Recipe& recipe = assignment.recipe;
  if (recipe.split && !runsBatch_) errors_.emplace(recipe.pty);
  ChildPlan command{.argv = recipe.argv,
                    .cwd = recipe.cwd,
                    .umask = static_cast<mode_t>(assignment.surroundings.umask),
                    .output = channel_.commandEnd(),
                    .errors = (errors_ ? *errors_ : channel_).commandEnd()};
  if (runsBatch_) {
    command.argv = {siblingExecutable(kSupervisorName), std::string(kRunnerOption), assignment.id};
  } else {
    input.connect(recipe, command);
  }
  if (recipe.interactive) {
    terminal_.emplace(Home(assignment.home), assignment.id, recipe, listener, command);
  }
  describeTerminal(recipe, command.environment);
  for (const std::string& entry : recipe.env) command.environment.put(entry);
  if (lease.slot) command.environment.set("BG_SLOT", *lease.slot);
  if (lease.slot && lease.variable) command.environment.set(*lease.variable, *lease.slot);
  command.environment.set("BG_TASK_ID", assignment.id)
      .set("BG_HOME", Home(assignment.home).root())
      .set("BG_RESULT_FILE", resultPath_);
  execution_ = prepareExecution(Home(assignment.home), recipe, assignment.id, command);
  channel_.closeCommandEnd();
  if (terminalOutput() != nullptr) channel_.close();
  if (errors_) errors_->closeCommandEnd();
}

TerminalOutput* Attempt::terminalOutput() const {
  return terminal_ ? terminal_->output() : nullptr;
}

int Attempt::outputDescriptor(Stream stream) const {
  if (stream == Stream::Err) return errors_ ? errors_->descriptor() : -1;
  const TerminalOutput* terminal = terminalOutput();
  return terminal != nullptr ? terminal->descriptor() : channel_.descriptor();
}

bool Attempt::outputEnded() const {
  return outputDescriptor(Stream::Out) < 0 && outputDescriptor(Stream::Err) < 0;
}

void Attempt::relayOutput(OutputWriter& writer) {
  writer.label({.stream = Stream::Out});
  channel_.relayTo(writer);
  if (TerminalOutput* terminal = terminalOutput()) terminal->relayTo(writer);
  writer.label({.stream = Stream::Err});
  if (errors_) errors_->relayTo(writer);
  if (terminal_ && reaped_ && outputEnded()) terminal_->end();
}

void Attempt::finishOutput(OutputWriter& writer) {
  relayOutput(writer);
  writer.label({.stream = Stream::Out});
  if (terminal_) terminal_->finish(writer);
  channel_.close();
  if (errors_) errors_->close();
}

void Attempt::passOnReview() const {
  const std::optional<int> runner = execution_->state().placement.pid;
  if (runsBatch_ && runner && !reaped_) kill(*runner, kRunnerReviewSignal);
}

void Attempt::begin() {
  removeWhatever(resultPath_);  // What an earlier attempt left is not this one's result.
  if (terminal_) terminal_->begin();
  execution_->begin();
}

bool Attempt::reaped(int pid, int waitStatus) {
  if (terminal_ && terminal_->reaped(pid, waitStatus)) return false;
  if (reaped_ || pid != execution_->state().placement.pid) {
    execution_->otherChildExited(pid, waitStatus);
    return false;
  }
  reaped_ = true;
  if (terminal_) terminal_->commandEnded();
  execution_->childExited(waitStatus);
  return true;
}

std::optional<Outcome> Attempt::takeEnd() {
  if (!reaped_ || !execution_->state().ended || std::exchange(endTaken_, true)) return std::nullopt;
  return execution_->state().ended;
}

Placement Attempt::placement() const {
  Placement placement = execution_->state().placement;
  placement.outputPipe = channel_.pipeInode();
  return placement;
}

}  // namespace bg
