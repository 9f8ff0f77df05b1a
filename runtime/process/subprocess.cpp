#include "runtime/process/subprocess.hpp"

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

#include "runtime/process/process.hpp"
#include "runtime/process/sigkill.hpp"
#include "runtime/process/tree.hpp"
#include "store/base/error.hpp"
#include "store/base/quantities.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

constexpr size_t kKeptOutputBytes = 16384;

/// Reads once, and closes the pipe at its end. Says whether anything came.
bool keepOutput(Fd& pipe, std::string& output) {
  std::array<char, kKeptOutputBytes> piece;
  const ssize_t count = read(pipe.get(), piece.data(), piece.size());
  if (count == 0) pipe.close();
  if (count <= 0) return false;
  output.append(piece.data(), static_cast<size_t>(count));
  if (output.size() > kKeptOutputBytes) output.erase(0, output.size() - kKeptOutputBytes);
  return true;
}

}  // namespace

std::string HelperRun::failure() const {
  constexpr size_t kMostQuoted = 300;
  const std::string_view said = trimmed(output);
  std::string error = outcome.error.value_or("");
  if (said.empty()) return error;
  return error + ": " + visible(abbreviated(said.substr(said.rfind('\n') + 1), kMostQuoted));
}

void discardOutput(Fd rest, Instant deadline) {
  for (std::string ignored; rest && now() < deadline; keepOutput(rest, ignored)) {
    pollfd readable{rest.get(), POLLIN, 0};
    poll(&readable, 1, pollTimeout(deadline));
  }
}

HelperRun runHelper(ChildPlan plan, Millis timeout) {
  const Instant deadline = now() + timeout;
  Pipe pipe = makePipe();
  plan.output = plan.errors = pipe.writer.get();
  Child child(plan);
  pipe.writer.close();
  const std::optional<Process> process = findProcess(child.pid());
  const Fd exit = process ? process->open() : Fd();
  if (!exit) throw SystemError("watch", plan.argv.at(0));
  child.release();

  HelperRun run;
  std::optional<Outcome> failure = child.startFailure();
  // Until its exit and not the end of its output, which a child that it leaves may hold for ever.
  for (bool exited = false; !exited;) {
    std::array<pollfd, 2> sources{{{exit.get(), POLLIN, 0}, {pipe.reader.get(), POLLIN, 0}}};
    poll(sources.data(), sources.size(), pollTimeout(deadline));
    exited = sources[0].revents != 0;
    // A full pipe takes this many reads.
    for (int reads = 0; reads < 4 && keepOutput(pipe.reader, run.output); ++reads) {
    }
    if (!exited && now() >= deadline) {
      std::vector<Process> all = descendantsOf(*process);
      all.push_back(*process);
      killpg(child.pid(), SIGKILL);
      killAndWait(all, now() + kKillPatience);
      failure = {Reason::Timeout, "Timed out after " + durationText(timeout)};
      break;
    }
  }
  int status = 0;
  const bool reaped = waitpid(child.pid(), &status, WNOHANG) > 0;
  if (!reaped && !failure) throw SystemError("wait for", plan.argv.at(0));
  run.outcome = failure.value_or(outcomeOfWaitStatus(status));
  run.rest = std::move(pipe.reader);
  return run;
}

}  // namespace bg
