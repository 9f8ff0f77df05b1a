#include "cmd/run/cautions.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <sys/stat.h>
#include "cmd/cli/console.hpp"
#include "cmd/run/redirected_input.hpp"
#include "runtime/process/environment.hpp"
#include "runtime/process/limits.hpp"
#include "store/base/format.hpp"
#include "store/base/quantities.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/model/home.hpp"

namespace bg {
namespace {

/// The path in `word` of a descriptor that this process was given, as by <(...).
std::optional<std::string_view> inheritedPathIn(std::string_view word) {
  for (const std::string_view folder : {"/dev/fd/", "/proc/self/fd/"}) {
    const size_t start = word.find(folder);
    if (start == std::string_view::npos) continue;
    const std::string_view path =
        word.substr(start, word.find_first_not_of("0123456789", start + folder.size()) - start);
    const int64_t number = toInteger(path.substr(folder.size())).value_or(0);
    // Our own are all close-on-exec.
    if (number > STDERR_FILENO && fcntl(static_cast<int>(number), F_GETFD) == 0) return path;
  }
  return std::nullopt;
}

void warnOfDescriptors(const Recipe& recipe) {
  for (const auto* words : {&recipe.argv, &recipe.env}) {
    for (const std::string& word : *words) {
      const std::optional<std::string_view> path = inheritedPathIn(word);
      if (!path) continue;
      return warn(formatted(
          "The task cannot open {}, since descriptors are not passed on. Put <(...) inside a "
          "script, as in: bg-run --shell bash -c 'diff <(a) <(b)'",
          *path));
    }
  }
}

/// Its first run may be hours away. It is no error, since the program may be there by then.
void warnOfMissingProgram(const Recipe& recipe) {
  if (recipe.argv.empty() || recipe.slurm) return;
  const std::string& program = recipe.argv.front();
  const bool found =
      program.find('/') == std::string::npos
          ? findOnPath(program, environmentValue("PATH")).has_value()
          : access((program.starts_with('/') ? program : recipe.cwd + '/' + program).c_str(),
                   X_OK) == 0;
  if (found) return;
  warn(
      formatted("There is no program '{}' now, so the runs of --every '{}' would fail. A schedule "
                "with spaces needs quotes",
                visible(program), visible(recipe.every.value_or(""))));
}

}  // namespace

void warnOfSurprises(const Recipe& recipe) {
  if (recipe.every) warnOfMissingProgram(recipe);
  warnOfDescriptors(recipe);
  for (const std::string& path : recipe.watched) {
    if (access(path.c_str(), F_OK) != 0)
      warn(formatted("--watch: {} does not exist yet", visible(path)));
  }
  if (!recipe.onComplete.value_or("").empty() && !(recipe.notify && recipe.trigger)) {
    warn(formatted("--on-complete does not run beside --no-{}",
                   recipe.notify ? "trigger" : "notify"));
  }
  const std::optional<int64_t> limit = hardFileSizeLimit();
  if (limit && *limit < recipe.outputCap().value_or(INT64_MAX)) {
    warn(
        formatted("ulimit -f lets only {} of output be saved. To limit just the command, use "
                  "ulimit -S -f",
                  sizeText(*limit)));
  }
}

void hintAtInput(const Recipe& recipe) {
  if (recipe.input == Recipe::kStoredInput || isatty(STDERR_FILENO) == 0) return;
  if (recipe.input == Recipe::kPipedInput) {
    if (recipe.retries > 0 || recipe.isService() || recipe.durable) {
      warn("A pipe can be read only once. To give every attempt the same input, add --stdin -");
    }
  } else if (recipe.interactive && findRedirectedInput()) {
    warn("The task does not get what is piped to bg-run. For that, pipe it to bg-send ID -");
  } else if (recipe.batch && !recipe.input &&
             findRedirectedInput().value_or(RedirectedInput{}).isPipe) {
    warn("The items do not get what is piped to bg-run. To give it to each, add --stdin -");
  } else if (struct stat facts{}; !recipe.batch && recipe.input &&
                                  stat(recipe.input->c_str(), &facts) == 0 &&
                                  S_ISFIFO(facts.st_mode)) {
    warn("A FIFO ends with its first writer. To send more than once, use -i and bg-send");
  }
}

}  // namespace bg
