#include "runtime/supervisor/attempt.hpp"

#include "runtime/process/cgroup.hpp"

namespace bg {
namespace {

const char* memoryEnforcerOf(const Assignment& assignment) {
  if (assignment.recipe.slurm) return "slurm";
  return scopeForLimits(assignment.id) ? "kernel" : "sampling";
}

}  // namespace

Attempt::Attempt(const Assignment& assignment, Lease lease, ChildPlan& command, bool splitsErrors,
                 const Prepare& prepare, int listener)
    : lease_(std::move(lease)), channel_(assignment.recipe.pty && !assignment.recipe.interactive) {
  const Recipe& recipe = assignment.recipe;
  if (recipe.readyScript || recipe.stopScript) environment_ = command.environment;
  if (recipe.readyByPort() && lease_.port)
    portWatch_ = std::make_unique<PortWatch>(assignment.id, *lease_.port);
  if (recipe.memory) memoryEnforcer_ = memoryEnforcerOf(assignment);
  if (command.memoryLimit) {
    memoryLimit_ = MemoryLimit::make(assignment.id, *command.memoryLimit);
    command.cgroup = memoryLimit_->entrance();
  }
  if (splitsErrors) errors_.emplace(recipe.pty);
  command.output = channel_.commandEnd();
  command.errors = (errors_ ? *errors_ : channel_).commandEnd();
  if (recipe.interactive) {
    terminal_.emplace(Home(assignment.home), assignment.id, recipe, listener, command);
  }
  execution_ = prepare(command);
  // Many programs close their streams just before they exit, which would wake us twice more.
  if (command.gated) closeCommandEnds();
  if (terminalOutput() != nullptr) channel_.close();
}

void Attempt::closeCommandEnds() {
  channel_.closeCommandEnd();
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

void Attempt::relayOutput(AttemptSink& sink, bool last) {
  // Each in every round, so that a flood on one cannot starve another.
  sink.take(channel_, Stream::Out, last);
  if (terminal_) sink.takeTerminal(*terminal_, false);
  if (errors_) sink.take(*errors_, Stream::Err, last);
  if (terminal_ && reaped_ && outputEnded()) terminal_->end();
  if (!last) return;
  if (terminal_) sink.takeTerminal(*terminal_, true);
  channel_.close();
  if (errors_) errors_->close();
}

void Attempt::begin() {
  if (terminal_) terminal_->begin();
  execution_->begin();
}

bool Attempt::reaped(int pid, int waitStatus) {
  if (terminal_ && terminal_->reaped(pid, waitStatus)) return false;
  if (reaped_ || pid != state().placement.pid) {
    execution_->otherChildExited(pid, waitStatus);
    return false;
  }
  reaped_ = true;
  closeCommandEnds();
  if (terminal_) terminal_->commandEnded();
  execution_->childExited(waitStatus);
  return true;
}

std::optional<Outcome> Attempt::takeEnd() {
  if (!reaped_ || !state().ended || std::exchange(endTaken_, true)) return std::nullopt;
  return state().ended;
}

Placement Attempt::placement() const {
  Placement placement = state().placement;
  placement.outputPipe = channel_.pipeInode();
  placement.memoryEnforcer = memoryEnforcer_;
  return placement;
}

}  // namespace bg
