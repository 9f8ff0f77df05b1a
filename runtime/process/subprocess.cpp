#include "runtime/process/subprocess.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <array>

#include "runtime/process/sigkill.hpp"
#include "runtime/process/tree.hpp"
#include "store/base/error.hpp"

namespace bg {

Subprocess::Subprocess(ChildPlan plan) {
  Pipe pipe = makePipe();
  plan.output = pipe.writer.get();
  if (plan.errors < 0) plan.errors = plan.output;
  Child child(plan);
  process_ = findProcess(child.pid()).value_or(Process{});
  exit_ = process_.open();
  if (!exit_) throw SystemError("watch", plan.argv.at(0));
  output_ = std::move(pipe.reader);
  child.release();
  if (std::optional<Outcome> failure = child.startFailure()) kill(std::move(*failure));
}

void Subprocess::addSources(std::vector<pollfd>& sources) const {
  for (const Fd* source : {&output_, &exit_}) sources.push_back({source->get(), POLLIN, 0});
}

void Subprocess::advance(std::string& output) {
  // The exit first, so that all that it wrote is in the pipe by the time of the read.
  int status = 0;
  if (const int reaped = exit_ ? waitpid(process_.pid, &status, WNOHANG) : 0; reaped != 0) {
    if (reaped < 0) throw SystemError("wait for", formatted("process {}", process_.pid));
    exit_.close();
    outcome_ = outcomeOfWaitStatus(status);
  }
  if (!output_) return;
  std::array<char, 65536> piece;
  const ssize_t count = read(output_.get(), piece.data(), piece.size());
  if (count == 0) output_.close();
  if (count > 0) output.append(piece.data(), static_cast<size_t>(count));
}

void Subprocess::kill(Outcome cause) {
  std::vector<Process> all = descendantsOf(process_);
  all.push_back(process_);
  // Unreaped, it still owns the id of any group that it leads.
  if (exit_) killpg(process_.pid, SIGKILL);
  killAndWait(all, now() + kKillPatience);
  if (exit_) waitpid(process_.pid, nullptr, WNOHANG);
  exit_.close();
  outcome_ = std::move(cause);
}

}  // namespace bg
