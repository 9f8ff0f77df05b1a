#include "cmd/cli/entry.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "cmd/cli/console.hpp"
#include "runtime/process/signals.hpp"
#include "runtime/wait/events.hpp"
#include "store/base/error.hpp"

namespace bg {
namespace {

void prepareProcess() {
  // A file of ours must never land on a standard descriptor. These stand-ins still fail when used.
  for (int descriptor = 0; descriptor <= STDERR_FILENO; ++descriptor) {
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", descriptor == 0 ? O_WRONLY : O_RDONLY);
  }
  // A failed write is an error to handle, not a reason to die between two steps.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);
}

/// Ends as `cat` does when its reader has gone.
int dieOfBrokenPipe() {
  std::signal(SIGPIPE, SIG_DFL);
  const sigset_t brokenPipe = signalSet({SIGPIPE});
  sigprocmask(SIG_UNBLOCK, &brokenPipe, nullptr);
  std::raise(SIGPIPE);
  return 128 + SIGPIPE;
}

void reportFailure(std::string_view message) {
  try {
    flushOutput();
  } catch (...) {
    // The first failure is the one to report.
  }
  warn(message);
}

}  // namespace

int runCommand(const Manual& manual, int argc, char** argv, int (*command)(CommandLine&)) {
  setProgramName(manual.name);
  prepareProcess();
  try {
    CommandLine line(manual, {argv + std::min(argc, 1), argv + argc});
    const int code = command(line);
    flushOutput();
    return code;
  } catch (const ReaderGone&) {
    return dieOfBrokenPipe();
  } catch (const UsageError& error) {
    reportFailure(error.what());
    return manual.usageCode;
  } catch (const std::bad_alloc&) {
    reportFailure("Cannot go on: out of memory");
    return manual.failureCode;
  } catch (const std::exception& error) {
    reportFailure(error.what());
    return manual.failureCode;
  }
}

}  // namespace bg
