#include "cmd/run/redirected_input.hpp"

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/process/process.hpp"
#include "store/base/file.hpp"
#include "store/base/format.hpp"
#include "store/base/strings.hpp"

namespace bg {
namespace {

constexpr const char* kOwnInput = "/proc/self/fd/0";

/// dash and BusyBox apply a command's redirections to themselves before they fork, and meanwhile
/// keep their own descriptors from 10 on, beside that of their script.
bool hasRedirectedItself(const std::string& process) {
  const std::string program = tryReadLink(process + "/exe").value_or("");
  if (!program.ends_with("/dash") && !program.ends_with("/busybox")) return false;
  int files = 0;
  for (const std::string& descriptor : listDirectory(process + "/fd")) {
    struct stat facts {};
    if (toInteger(descriptor) < 10 || stat((process + "/fd/" + descriptor).c_str(), &facts) != 0)
      continue;
    if (!S_ISREG(facts.st_mode) || ++files > 1) return true;
  }
  return false;
}

/// The /proc folder of whoever wrote our command line. These wrappers stay as their command's
/// parent, and what is redirected to them is meant for it.
std::string callerFolder() {
  for (int pid = getppid();;) {
    std::string folder = formatted("/proc/{}", pid);
    const std::string program = tryReadLink(folder + "/exe").value_or("");
    const bool wraps =
        program.ends_with("/timeout") || program.ends_with("/time") || program.ends_with("/flock");
    const std::optional<Process> wrapper = wraps ? findProcess(pid) : std::nullopt;
    if (!wrapper) return folder;
    pid = wrapper->parent;
  }
}

}  // namespace

std::optional<RedirectedInput> findRedirectedInput() {
  struct stat facts {};
  if (fstat(STDIN_FILENO, &facts) != 0 || !(S_ISFIFO(facts.st_mode) || S_ISREG(facts.st_mode)))
    return std::nullopt;
  const bool isPipe = S_ISFIFO(facts.st_mode);
  pollfd input{STDIN_FILENO, POLLIN, 0};
  if (isPipe && poll(&input, 1, 0) == 1 && input.revents == POLLHUP) return std::nullopt;

  // A loop has read its first line before it runs a command, so an unread file is not a loop's.
  const bool unread = !isPipe && lseek(STDIN_FILENO, 0, SEEK_CUR) == 0;
  const std::string parent = callerFolder();
  if (isSameFile(kOwnInput, parent + "/fd/0") && !(unread && hasRedirectedItself(parent)))
    return std::nullopt;

  const std::optional<std::string> path = unread ? tryReadLink(kOwnInput) : std::nullopt;
  return RedirectedInput{isPipe, path && isSameFile(*path, kOwnInput) ? path : std::nullopt};
}

}  // namespace bg
