#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#include "runtime/terminal/screen/server.hpp"
#include "store/base/file.hpp"
#include "store/model/task.hpp"

int main(int argc, char** argv) {
  if (argc != 2 || !bg::isTaskId(argv[1])) {
    const std::string_view option = argc == 2 ? argv[1] : "";
    const bool asked = option == "--help" || option == "--version";
    bg::writeFully(asked ? STDOUT_FILENO : STDERR_FILENO,
                   option == "--version"
                       ? "bg-terminal " BG_VERSION "\n"
                       : "bg-terminal holds the input and the screen of one task, and only its "
                         "supervisor starts it. See bg-attach --help.\n");
    return asked ? 0 : 2;
  }
  // At a shutdown it must outlast the command, which the supervisor stops.
  for (const int number : {SIGPIPE, SIGXFSZ, SIGTERM, SIGHUP, SIGINT}) std::signal(number, SIG_IGN);
  const rlimit none{};
  setrlimit(RLIMIT_CORE, &none);  // A core file would hold what was typed.
  bg::serveTerminal(bg::Home::locate(), argv[1]);
  return 0;
}
