#include "runtime/slurm/call_queue.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "runtime/process/sigkill.hpp"
#include "runtime/process/tree.hpp"

namespace bg {
namespace {

[[noreturn]] void runCall(const CallQueue::Call& call, int answer, int parent) {
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent) _exit(1);
  // Among them are the lifeline and pipes whose end someone waits for.
  if (dup2(answer, STDOUT_FILENO) < 0) _exit(1);
  closefrom(STDERR_FILENO + 1);
  prctl(PR_SET_NAME, "bg-slurm");
  try {
    writeAll(STDOUT_FILENO, call.work(), "a file in memory");
  } catch (const std::exception&) {
    _exit(1);
  }
  _exit(0);
}

}  // namespace

void CallQueue::add(Call call) {
  queue_.push_back(std::move(call));
  startNext();
}

void CallQueue::childExited(int pid, int waitStatus) {
  if (pid != pid_) return;
  pid_ = 0;
  lseek(answer_.get(), 0, SEEK_SET);
  finish(waitStatus == 0 ? std::optional(readAll(answer_.get(), "Slurm's answer")) : std::nullopt);
  startNext();
}

void CallQueue::cancel() {
  queue_.clear();
  if (pid_ == 0) return;
  // Stopped first, so that it starts no tool after the walk.
  kill(pid_, SIGSTOP);
  if (const std::optional<Process> call = findProcess(pid_)) {
    killAll([&] { return descendantsOf(*call); });
  }
  kill(std::exchange(pid_, 0), SIGKILL);
}

void CallQueue::startNext() {
  while (pid_ == 0 && busy() && !start()) finish(std::nullopt);
}

bool CallQueue::start() {
  answer_ = Fd(memfd_create("bg", MFD_CLOEXEC));
  const int parent = getpid();
  const int pid = answer_ ? fork() : -1;
  if (pid == 0) runCall(queue_.front(), answer_.get(), parent);
  pid_ = std::max(pid, 0);
  return pid > 0;
}

void CallQueue::finish(const std::optional<std::string>& answer) {
  const Call call = std::move(queue_.front());
  queue_.pop_front();
  call.then(answer.value_or(call.otherwise));
}

}  // namespace bg
