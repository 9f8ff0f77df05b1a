#include "cmd/agents/hook/detached.hpp"

#include <poll.h>
#include <unistd.h>

#include "cmd/cli/console.hpp"
#include "runtime/output/warning_log.hpp"
#include "store/base/error.hpp"

namespace bg {
namespace {

/// Lets go of the host's pipes, its process group and its directory.
void detachFromHost() {
  const Fd nothing = openFile("/dev/null", O_RDWR);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (dup2(nothing.get(), stream) < 0) throw SystemError("let go of", "the hook's pipes");
  }
  if (setsid() < 0 || chdir("/") != 0) throw SystemError("leave", "the hook's session");
}

}  // namespace

void runDetached(const HookCall& call, std::string_view purpose,
                 const std::function<void()>& work) {
  flushOutput();
  Pipe detached = makePipe();
  const int child = fork();
  if (child < 0) throw SystemError("create a process to", std::string(purpose));
  if (child > 0) {
    // The host may kill the hook's process group as soon as the hook has ended.
    detached.writer.close();
    pollfd closed{detached.reader.get(), POLLIN, 0};
    TEMP_FAILURE_RETRY(poll(&closed, 1, -1));
    return;
  }
  try {
    detachFromHost();
    detached = {};
    work();
  } catch (const Error& error) {
    logWarning(call.conversation.home(), call.event.conversationId(),
               formatted("Cannot {}: {}", purpose, error.what()));
  }
  _exit(0);
}

}  // namespace bg
