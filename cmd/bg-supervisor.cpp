#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "runtime/batch/runner.hpp"
#include "runtime/process/limits.hpp"
#include "runtime/supervisor/attempt.hpp"
#include "runtime/supervisor/serve.hpp"

namespace {

/// Lets go of all that ties this process to its launcher's caller, who may be waiting for a pipe to
/// close or for a file system to be free. Returns the socket that came as stdin.
bg::Fd detach() {
  closefrom(STDERR_FILENO + 1);
  bg::Fd socket(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  close(STDIN_FILENO);
  if (open("/dev/null", O_RDWR) != STDIN_FILENO || dup2(STDIN_FILENO, STDOUT_FILENO) < 0 ||
      dup2(STDIN_FILENO, STDERR_FILENO) < 0 || chdir("/") != 0) {
    return {};
  }
  return socket;
}

}  // namespace

int main(int argc, char** argv) {
  bg::liftOwnLimits();
  if (argc == 3 && argv[1] == bg::kRunnerOption && bg::isTaskId(argv[2]))
    return bg::runBatch(argv[2]);
  if (argc != 2 || !bg::isTaskId(argv[1])) {
    const std::string_view option = argc == 2 ? argv[1] : "";
    const bool asked = option == "--help" || option == "--version";
    bg::writeFully(asked ? STDOUT_FILENO : STDERR_FILENO,
                   option == "--version"
                       ? "bg-supervisor " BG_VERSION "\n"
                       : "bg-supervisor looks after one task, and only bg-run starts it. "
                         "See bg-run --help.\n");
    return asked ? 0 : 2;
  }
  // Ignored, SIGCHLD would have the kernel reap our children and discard their statuses.
  std::signal(SIGCHLD, SIG_DFL);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  return bg::supervise(bg::Handoff(detach())) ? 0 : 1;
}
