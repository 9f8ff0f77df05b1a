#include "cmd/run/terminal_options.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "cmd/cli/console.hpp"
#include "cmd/run/redirected_input.hpp"
#include "store/base/error.hpp"

namespace bg {

void declareTerminalOptions(CommandLine& line, Recipe& recipe) {
  line.flag(
      "-i, --interactive",
      "Keep its input open, for bg-send. With --pty, give it a whole terminal, for bg-attach.",
      recipe.interactive);
}

void checkTerminalOptions(const Recipe& recipe, bool givesInput) {
  const auto refuseIf = [&](bool given, std::string_view option, std::string_view cause) {
    if (!recipe.interactive || !given) return;
    throw UsageError(formatted("--interactive cannot go with {}: {}", option, cause));
  };
  refuseIf(recipe.batch, "--each", "the items would share one input");
  refuseIf(recipe.slurm, "--slurm", "bg cannot reach the input of a job");
  refuseIf(givesInput || recipe.input, "--stdin", "a task has one input. Use bg-send ID - <FILE");
  refuseIf(recipe.pty && recipe.split, "both --pty and --split", "a screen shows both streams");
}

void hintAtInput(const Recipe& recipe) {
  if (recipe.input == Recipe::kStoredInput || isatty(STDERR_FILENO) == 0) return;
  if (recipe.input == Recipe::kPipedInput) {
    if (recipe.retries > 0 || recipe.restart != Restart::Never || recipe.durable) {
      warn("A pipe can be read only once. To give every attempt the same input, add --stdin -");
    }
  } else if (recipe.interactive && findRedirectedInput()) {
    warn("The task does not get what is piped to bg-run. For that, pipe it to bg-send ID -");
  } else if (struct stat facts{}; !recipe.batch && recipe.input &&
                                  stat(recipe.input->c_str(), &facts) == 0 &&
                                  S_ISFIFO(facts.st_mode)) {
    warn("A FIFO ends with its first writer. To send more than once, use -i and bg-send");
  }
}

}  // namespace bg
