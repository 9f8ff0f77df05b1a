#include "runtime/execution/local.hpp"

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "runtime/process/identity.hpp"
#include "runtime/process/reaping.hpp"
#include "runtime/process/sigkill.hpp"
#include "runtime/process/signals.hpp"
#include "runtime/process/tree.hpp"
#include "store/base/error.hpp"

namespace bg {
namespace {

bool isFifo(const std::string& path) {
  struct stat facts {};
  return stat(path.c_str(), &facts) == 0 && S_ISFIFO(facts.st_mode);
}

}  // namespace

LocalExecution::LocalExecution(std::string_view id, const ChildPlan& command)
    : id_(id), child_(command), waitsForInput_(command.gated && isFifo(command.inputPath)) {
  state_.placement.pid = child_.pid();
  state_.started = true;
}

void LocalExecution::begin() {
  child_.release();
  // Opening a FIFO waits for its writer, who may in turn be waiting for the launch to return.
  state_.accepted = waitsForInput_;
}

void LocalExecution::readNews() {
  if (heard_ && mainStop_) return mainStop_->advance();
  heard_ = true;
  state_.ended = child_.startFailure();
  state_.accepted = state_.accepted || !state_.ended;
}

void LocalExecution::childExited(int waitStatus) {
  reaped_ = true;
  if (!heard_) readNews();
  if (!state_.ended) state_.ended = outcomeOfWaitStatus(waitStatus);
}

void LocalExecution::askToEnd(int signal) {
  // Listed first, so that the clean-up commands of a trap are not signalled too. The group stands
  // still meanwhile, or a busy one would leave us little CPU and a list that keeps growing.
  signalGroup(SIGSTOP);
  const std::vector<Process> processes = ownDescendants(id_);
  for (const int number : {signal, SIGCONT}) {
    const bool groupSignalled = signalGroup(number);
    for (const Process& process : processes) {
      if (!groupSignalled || process.group != child_.pid()) process.signal(number);
    }
  }
}

void LocalExecution::askMainToEnd(int signal) {
  const std::optional<Process> command = reaped_ ? std::nullopt : findProcess(child_.pid());
  if (!command) return;
  // Paused workers could not obey their master.
  for (const Process& process : ownDescendants(id_)) {
    if (process.stopped) process.signal(SIGCONT);
  }
  mainStop_.emplace(*command, signal);
}

void LocalExecution::kill() {
  signalGroup(SIGKILL);
  killAll([this] { return ownDescendants(id_); });
}

bool LocalExecution::signalGroup(int number) const {
  // The group's id is certain to be ours only while its leader is unreaped.
  return !reaped_ && killpg(child_.pid(), number) == 0;
}

bool LocalExecution::gone() {
  // An unreaped child counts: its children may have moved up to us while the tree was being read.
  return reaped_ && ownDescendants(id_).empty();
}

std::optional<std::string> LocalExecution::abandon() {
  return describeSurvivors(ownDescendants(id_));
}

std::optional<ResourceUsage> LocalExecution::usage() const {
  return usageOfReaped();
}

void signalLocalTask(const Task& task, int number) {
  const std::optional<Process> supervisor = findSupervisor(task.supervisor);
  if (!supervisor) {
    throw Error(formatted("Cannot send {} to {}: its processes are not visible from here",
                          signalName(number), task.id));
  }
  bool delivered = false;
  // A pause must also catch what was forked meanwhile, so it is repeated until all stand still.
  for (const Instant deadline = now() + 1s;; poll(nullptr, 0, 1)) {
    bool moving = false;
    for (const Process& process : descendantsOf(*supervisor, task.id)) {
      const bool taken = process.signal(number);
      delivered |= taken;
      moving |= taken && !process.stopped && !process.exited;
    }
    if (number != SIGSTOP || !moving || now() >= deadline) break;
  }
  if (!delivered) {
    throw Error(formatted("Cannot send {} to {}: it has no process that takes it",
                          signalName(number), task.id));
  }
}

}  // namespace bg
