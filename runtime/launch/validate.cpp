#include "runtime/launch/validate.hpp"

#include <csignal>

#include "runtime/pattern/line_matcher.hpp"
#include "runtime/slurm/arguments.hpp"
#include "runtime/sweep/grid.hpp"
#include "store/base/audience.hpp"
#include "store/base/error.hpp"
#include "store/model/task.hpp"
#include "store/model/task_options.hpp"

namespace bg {
namespace {

void checkText(const TaskOption& option, const std::string& text) {
  const std::string_view what = option.name().empty() ? "command" : option.name();
  // It would also end the field in the stored recipe, and begin another.
  if (text.find('\0') != std::string::npos) {
    throw UsageError(formatted("The {} holds a NUL byte, which no process can be given", what));
  }
  if (std::ssize(text) > option.most) {
    throw UsageError(formatted("The {} has {} bytes, and the limit is {} KiB", what, text.size(),
                               option.most / 1024));
  }
}

void checkText(const TaskOption& option, const std::optional<std::string>& text) {
  if (text) checkText(option, *text);
}

void checkText(const TaskOption& option, const std::vector<std::string>& texts) {
  for (const std::string& text : texts) checkText(option, text);
}

void checkText(const TaskOption&, const auto&) {}

/// A supervisor runs it on all output, and must keep up.
void checkPattern(std::string_view name, const std::string& expression) {
  const std::string option = findTaskOption(name)->label();
  try {
    if (LineMatcher(expression).isLinear()) return;
  } catch (const UsageError& error) {
    throw UsageError(formatted("{}: {}", option, error.what()));
  }
  throw UsageError(formatted(
      "{}: that expression could hold up the task's output, as one with a back-reference can. "
      "Simplify it",
      option));
}

/// What no row can say, since it depends on a value or on three options.
void checkValues(const Recipe& recipe) {
  if (recipe.interactive && recipe.pty && recipe.split) {
    throw UsageError(
        "--interactive cannot go with both --pty and --split: a screen shows both streams");
  }
  if (const int number = recipe.stopSignal.value_or(SIGTERM);
      number == SIGSTOP || number == SIGCONT) {
    throw UsageError("--stop-signal: that signal cannot ask a process to end");
  }
  if (recipe.every && recipe.batch && !recipe.listScript) {
    throw UsageError(
        formatted("{} cannot go with {}: each run of a schedule needs a list of its own. {}",
                  findTaskOption("every")->label(), findTaskOption(recipe.batchOption())->label(),
                  worded("Use --each-from", "Put the loop in the command")));
  }
  if (recipe.every && recipe.input == Recipe::kPipedInput) {
    throw UsageError(
        "--every cannot go with a pipe as its input, which only one run could read. Store it "
        "with --stdin -, or add </dev/null");
  }
  if (recipe.readyLine) checkPattern("ready", *recipe.readyLine);
  for (const std::string& expression : recipe.alertLines) checkPattern("alert", expression);
  parseGrids(recipe.grids);
  if (recipe.gridsOnly && (recipe.listHasColumns || recipe.listIsNulEnded)) {
    throw UsageError(formatted("--{} needs --each or --each-from, since --grid reads no list",
                               recipe.listHasColumns ? "columns" : "null"));
  }
  const int64_t jobs = recipe.jobs == kMaxRunningTasks ? 1 : recipe.jobs.value_or(1);
  if (const int64_t needed = jobs * recipe.weight;
      recipe.batch && !recipe.slots.empty() && needed > std::ssize(recipe.slots)) {
    throw UsageError(formatted("--jobs and --weight need {} slots at a time, and --slots names {}",
                               needed, recipe.slots.size()));
  }
  if (recipe.slurm && recipe.listScript && recipe.jobs == kMaxRunningTasks) {
    throw UsageError(
        "--jobs 0 cannot go with --each-from on Slurm, since the allocation is asked for before "
        "the items are known. Give a number");
  }
  if (recipe.slurm) checkSlurmRecipe(recipe);
}

/// The option of this name, if it is set. In a row of the table, "each" stands for any that makes
/// a batch.
const TaskOption* setOptionNamed(std::string_view name,
                                 const std::function<bool(const TaskOption&)>& isSet) {
  for (const std::string_view meant : split(name == "each" ? "each each-from grid" : name, ' ')) {
    if (isSet(*findTaskOption(meant))) return findTaskOption(meant);
  }
  return nullptr;
}

}  // namespace

void checkCompany(const TaskOption& option, const std::function<bool(const TaskOption&)>& isSet) {
  for (const std::string_view name : split(option.excludes, ' ')) {
    const TaskOption* other = setOptionNamed(name, isSet);
    if (other == nullptr) continue;
    throw UsageError(formatted("{} cannot go with {}{}{}", option.label(), other->label(),
                               option.because.empty() ? "" : ": ", option.because));
  }
  std::vector<std::string> missing;
  for (const std::string_view name : split(option.needs, ' ')) {
    if (setOptionNamed(name, isSet) != nullptr) return;
    missing.push_back(findTaskOption(name)->label());
  }
  if (missing.empty()) return;
  throw UsageError(formatted("{} needs {}", option.label(), joined(missing, " or ")));
}

void validate(const Recipe& recipe) {
  if (recipe.argv.empty() || trimmed(recipe.argv.front()).empty()) {
    throw UsageError("Background command is empty");
  }
  const auto isSet = [&](const TaskOption& option) {
    return option.isSetIn(recipe) && (option.name() != "each" || recipe.batchOption() == "each");
  };
  for (const TaskOption& option : taskOptions()) {
    if (!isSet(option)) continue;
    option.visit([&](auto member) { checkText(option, recipe.*member); }, [](Until) {});
    checkCompany(option, isSet);
  }
  checkValues(recipe);
}

}  // namespace bg
