
#include <sys/auxv.h>
#include <unistd.h>

#include "cmd/cli/console.hpp"
#include "cmd/cli/entry.hpp"
#include "cmd/cli/help.hpp"
#include "runtime/process/environment.hpp"
#include "store/base/error.hpp"
#include "store/base/file.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

/// By the path that was executed and not by argv[0], so that a user's own link to a command works
/// under any name: the last link that is named like a command says which one it is.
const LinkedCommand* invokedCommand() {
  const LinkedCommand* invoked = nullptr;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the string's address as a number.
  std::string path = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  while (true) {
    const size_t nameStart = path.rfind('/') + 1;
    for (const auto* command = LinkedCommand::first; command != nullptr; command = command->next) {
      if (path.substr(nameStart) == command->manual.name) invoked = command;
    }
    const std::optional<std::string> target = tryReadLink(path);
    if (!target) return invoked;
    path = target->starts_with('/') ? *target : path.substr(0, nameStart) + *target;
  }
}

/// Under its own name it is the overview, and a way to every command.
int runByArgument(int argc, char** argv) try {
  setProgramName("bg-tools");
  const std::string word = argc > 1 ? argv[1] : "--help";
  if (word == "--help" || word == "-h" || word == "help" || word == "--version") {
    print(word == "--version" ? "bg-tools " BG_VERSION "\n" : overviewText());
    exitAtOnce(0);
  }
  if (word == "--generate") {
    print(overviewPage(readAll(STDIN_FILENO, "the page's source")));
    exitAtOnce(0);
  }
  if (!isCommand("bg-" + word)) {
    warn(formatted("Unknown command '{}'. See bg-tools --help", visible(word)));
    return 2;
  }
  std::string path = siblingExecutable("bg-" + word);
  argv[1] = path.data();
  execv(path.c_str(), argv + 1);
  throw SystemError("run", path);
} catch (const std::exception& error) {
  warn(error.what());
  return 1;
}

}  // namespace
}  // namespace bg

int main(int argc, char** argv) {
  const bg::LinkedCommand* command = bg::invokedCommand();
  return command != nullptr ? bg::runCommand(command->manual, argc, argv, command->body)
                            : bg::runByArgument(argc, argv);
}
