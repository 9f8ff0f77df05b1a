#include "cmd/run/request_builder.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "cmd/cli/task_operands.hpp"
#include "cmd/run/cautions.hpp"
#include "cmd/run/given_list.hpp"
#include "cmd/run/option_value.hpp"
#include "cmd/run/redirected_input.hpp"
#include "runtime/control/rerun.hpp"
#include "runtime/control/stop.hpp"
#include "runtime/launch/validate.hpp"
#include "runtime/lookup/owner.hpp"
#include "runtime/sweep/grid.hpp"
#include "runtime/sweep/item_command_check.hpp"
#include "store/base/error.hpp"
#include "store/base/text.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

/// Such a path means something only in this process, so its content must be read now.
bool namesOwnDescriptor(std::string_view path) {
  return path == "/dev/stdin" || path.starts_with("/dev/fd/") || path.starts_with("/proc/self/");
}

/// One that is missing will do if it `mayBeMade` by an earlier task.
std::string absoluteDirectory(const std::string& given, bool mayBeMade) {
  const std::optional<std::string> real = tryRealPath(given + '/');
  if (!real && !(errno == ENOENT && mayBeMade)) {
    throw SystemError("enter the directory", visible(given));
  }
  // As it was written, so that a link such as app/current is followed anew each time. After a link,
  // ".." cannot be taken out by its spelling alone.
  const std::string written = absolutePath(given);
  const std::string tidy = absolutePath(std::filesystem::path(written).lexically_normal());
  return !real ? written : isSameFile(tidy, *real) ? tidy : *real;
}

}  // namespace

void RequestBuilder::apply(Recipe& recipe, const std::string& caller) const {
  // What is given replaces what the task had in its place.
  if (given_.has("no-after")) recipe.needs.clear();
  if (given_.has("alert")) recipe.alertLines.clear();
  if (given_.has("env-file")) recipe.envFiles.clear();
  if (given_.has("watch")) recipe.watched.clear();
  if (given_.has("delay")) recipe.at.reset();
  if (given_.has("at")) recipe.delay = 0ms;
  for (const GivenOptions::Use& use : given_.uses()) {
    if (const Until* until = std::get_if<Until>(&use.option->member))
      std::erase_if(recipe.needs, [&](const Need& need) { return need.until == *until; });
  }
  const size_t keptNeeds = recipe.needs.size();

  for (const auto& [option, text, label] : given_.uses()) {
    try {
      applyOption(*option, text, recipe);
    } catch (const UsageError& error) {
      throw UsageError(formatted("{}: {}", label, error.what()));
    }
    if (option->name() == "no-alert") {
      recipe.alertLines.clear();
      recipe.alertSilence.reset();
      recipe.alertRestart = false;
    }
    // No recipe shows such an option, so validate() cannot.
    if (std::holds_alternative<std::monostate>(option->member))
      checkCompany(*option, [&](const TaskOption& other) { return given_.has(other.name()); });
  }

  if (recipe.needs.size() == keptNeeds) return;
  Database database(Home::locate());
  std::vector<Need> named(recipe.needs.begin() + std::ptrdiff_t(keptNeeds), recipe.needs.end());
  recipe.needs.resize(keptNeeds);
  for (Need& need : named) {
    need.task = resolveId(database, need.task, caller, Intent::Wait);
    if (std::ranges::count(recipe.needs, need) == 0) recipe.needs.push_back(need);
  }
}

void RequestBuilder::takeCommand(Recipe& recipe, const std::vector<std::string>& program) const {
  const std::optional<std::string> script = given_.text("command");
  if (!program.empty() && (script || given_.has("rerun"))) {
    throw UsageError(
        formatted("Unexpected argument '{}' after {}", visible(program.front()),
                  script ? "-c SCRIPT. Put the whole script in quotes" : "--rerun ID"));
  }
  if (script && trimmed(*script).empty()) throw UsageError("Background command is empty");
  if (script || !program.empty()) {
    recipe.argv =
        script ? std::vector{given_.text("shell").value_or("/bin/sh"), std::string("-c"), *script}
               : program;
    recipe.itemIsParameter = script && recipe.batch;
    recipe.hidesScript = false;
  }
  if (!recipe.batch) return;
  if (script) {
    checkItemScript(*script, recipe.placeholder);
  } else if (!recipe.itemIsParameter && !recipe.argv.empty() &&
             (!program.empty() || given_.has(recipe.batchOption()))) {
    checkItemArguments(recipe);
  }
}

LaunchRequest RequestBuilder::over(LaunchRequest request, const std::vector<std::string>& program,
                                   const std::string& caller) {
  Recipe& recipe = request.recipe;
  makeWayForList(given_, recipe);
  std::vector<std::string> earlierGrids;
  if (given_.has("grid")) earlierGrids.swap(recipe.grids);
  apply(recipe, caller);
  if (!earlierGrids.empty()) recipe.grids = mergedGrids(std::move(earlierGrids), recipe.grids);
  takeCommand(recipe, program);
  request.held |= given_.has("hold");
  if (given_.text("replace") == "true") request.stopReplaced = stopForReplacement;
  if (given_.has("cwd")) recipe.cwd = absoluteDirectory(recipe.cwd, request.mayWait());
  if (given_.text("each") == "-" && given_.text("stdin") == "-") {
    throw UsageError("--each - and --stdin - cannot both read standard input");
  }
  takeList(given_, request);
  if (const std::optional<std::string> input = given_.text("stdin")) takeInput(request, *input);
  return request;
}

LaunchRequest RequestBuilder::launch(const std::vector<std::string>& program) {
  const std::string caller = given_.owner();
  LaunchRequest request;
  std::optional<Database> database;
  if (const std::optional<std::string> earlier = given_.text("rerun")) {
    database.emplace(Home::locate());
    request = rerunRequest(*database, resolveId(*database, *earlier, caller, Intent::Change));
    if (given_.has("cwd")) request.origin.reset();
  } else if (!given_.has("cwd")) {
    request.recipe.cwd = currentDirectory();
  }
  if (!database || given_.has("owner")) request.owner = caller;
  const std::string owner = request.owner;
  request = over(std::move(request), program, owner);
  takeRedirectedInput(request);
  if (database) checkRerun(*database, request);
  warnOfSurprises(request.recipe);
  return request;
}

TaskEdit RequestBuilder::edit(Database& database, const std::string& id,
                              const std::vector<std::string>& program) {
  // The revision is read before the recipe, so that an edit in between is noticed.
  const Task task = settleAndLoad(database, id);
  const Recipe stored = findRecipe(database, id).value_or(Recipe{});
  LaunchRequest request = over({.recipe = stored, .held = task.held}, program, given_.owner());
  request.owner = given_.has("owner") ? given_.owner() : task.owner;
  if (request.owner == task.owner) request.recipe.owner = stored.owner;
  if (request.recipe.argv != stored.argv)
    warnOfSurprises({.argv = request.recipe.argv, .maxOutput = 0});
  return {.id = id,
          .request = std::move(request),
          .revision = task.revision,
          .restartsDelay = given_.has("delay") || given_.has("at"),
          .setsPriority = given_.has("priority")};
}

void RequestBuilder::takeInput(LaunchRequest& request, const std::string& path) {
  if (path == "-" || namesOwnDescriptor(path)) {
    // What has been read is gone, so a launch that will be refused must not read.
    validate(request.recipe);
    if (!inputCopy_) {
      const Fd file = path == "-" ? Fd() : openFile(path, O_RDONLY);
      inputCopy_.emplace(Home::locate(), file ? file.get() : STDIN_FILENO,
                         file ? path : "standard input");
    }
    request.storedInput = inputCopy_->path();
    request.recipe.input = Recipe::kStoredInput;
    return;
  }
  struct stat facts {};
  if (access(path.c_str(), R_OK) != 0 && !(errno == ENOENT && request.mayWait())) {
    throw SystemError("open the input", visible(path));
  }
  if (stat(path.c_str(), &facts) == 0 && S_ISDIR(facts.st_mode)) {
    throw SystemError("open the input", visible(path), EISDIR);
  }
  request.recipe.input = absolutePath(path);
}

void RequestBuilder::takeRedirectedInput(LaunchRequest& request) {
  Recipe& recipe = request.recipe;
  // A rerun that has an input repeats it, since a hook's or a remote shell's is not meant to
  // replace that.
  const bool hasInput = recipe.input && recipe.input != Recipe::kPipedInput;
  if (hasInput || recipe.interactive) return;
  const std::optional<RedirectedInput> input = findRedirectedInput();
  if (!input) return;
  if (recipe.batch) {
    // Every item can read a file, unless that is the list. Only one could read a pipe.
    const std::string list = given_.text("each").value_or("");
    if (input->isPipe || list == "-" || isSameFile(list, "/dev/stdin")) return;
    return takeInput(request, input->path.value_or("-"));
  }
  if (input->isPipe || input->path) {
    recipe.input = input->path.value_or(Recipe::kPipedInput);
    request.redirectedInput = STDIN_FILENO;
  } else {
    recipe.input = Recipe::kStoredInput;
    request.storedInput = inputCopy_.emplace(Home::locate(), STDIN_FILENO, "standard input").path();
  }
}

}  // namespace bg
