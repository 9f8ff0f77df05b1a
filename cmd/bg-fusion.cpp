#include <unistd.h>

#include "cmd/cli/console.hpp"
#include "cmd/cli/entry.hpp"
#include "cmd/cli/values.hpp"
#include "cmd/fusion/fusion.hpp"
#include "cmd/views/json.hpp"
#include "runtime/launch/launch.hpp"
#include "runtime/lookup/lookup.hpp"
#include "runtime/lookup/owner.hpp"
#include "runtime/process/child.hpp"
#include "runtime/process/environment.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg::fusion_command {
namespace {

constexpr Manual kManual{
    .name = "bg-fusion",
    .summary = "put one question to several programs, and merge their answers",
    .usage = "[options] --candidate SCRIPT... --merge SCRIPT PROMPT",
    .description =
        "Starts one background task and prints its ID. The candidates run side by side, each with "
        "the prompt on stdin. The merge script then reads {\"prompt\": ..., \"answers\": [...]}, "
        "which does not say who gave which. What it prints is the task's result. The PROMPT - is "
        "read from stdin.\n"
        "As the program given to bg-run, it does the work in that task, so every option of bg-run "
        "can be used with it.",
    .examples =
        R"sh(id=$(bg-fusion --candidate ./ask-a --candidate ./ask-b --merge ./judge \
  'Why is CI slow?')
bg-wait "$id" && bg-result "$id"
# In a queue, with the prompt in a file.
bg-run -q llm --stdin question.txt \
  bg-fusion --candidate ./ask-a --candidate ./ask-b --merge ./judge -)sh",
    .operand = "PROMPT"};

/// Tells of progress on stderr and, inside a task, in its telemetry.
void report(const ProgressReport& progress) {
  warn(progress.message.value_or(""));
  const std::string id = enclosingTaskId();
  if (id.empty()) return;
  std::optional<std::string> failure;
  try {
    failure = reportTelemetry(Home::locate(), id, std::nullopt, progress);
  } catch (const Error& error) {
    failure = error.what();
  }
  if (failure) warn(formatted("{}. The work goes on", *failure));
}

int fuseHere(const Fusion& fusion) {
  try {
    const std::string merged = fuse(fusion, report);
    if (const std::string path = environmentValue("BG_RESULT_FILE"); !path.empty()) {
      writeAll(openFile(path, O_WRONLY | O_CREAT | O_TRUNC).get(), merged, path);
    }
    print(merged);
    return 0;
  } catch (const Error& error) {
    report({.message = error.what()});
    return 1;
  }
}

int fuseInNewTask(const Fusion& fusion, Recipe recipe, bool json) {
  constexpr size_t kNamedCharacters = 52;
  const Home home = Home::locate();
  recipe.argv = {siblingExecutable(kManual.name), "--foreground", "--merge", fusion.merge};
  for (const std::string& script : fusion.candidates) {
    recipe.argv.insert(recipe.argv.end(), {"--candidate", script});
  }
  // On stdin, where its size has no limit and other users cannot see it.
  recipe.argv.emplace_back("-");
  recipe.input = Recipe::kStoredInput;
  const InputCopy prompt(home, memoryFile(fusion.prompt).get(), "the prompt");
  recipe.cwd = currentDirectory();
  if (!recipe.name) {
    recipe.name = "fusion: " + visible(abbreviated(trimmed(fusion.prompt), kNamedCharacters));
  }
  const Launch launch = launchTask(
      home, {.recipe = recipe, .owner = currentOwner(recipe.owner), .storedInput = prompt.path()});
  const Task task = settleAndLoad(*launch.database, launch.id);
  printLine(json ? taskJsonText(task) : task.id);
  if (launch.endedAtOnce) throw Error(task.outcome.value_or(Outcome{}).error.value_or(""));
  return 0;
}

/// By the recorded command and not by the parent, since a shell may or may not exec its last word.
bool isCommandOfTask() {
  const std::string id = enclosingTaskId();
  if (id.empty()) return false;
  Database database(Home::locate());
  const std::optional<Task> task = findTask(database, id);
  if (!task || task->placement.pid != getpid()) return false;
  return ('/' + findRecipe(database, id).value().argv.at(0)).ends_with("/bg-fusion");
}

std::string parseScript(std::string_view text) {
  if (trimmed(text).empty()) throw UsageError("the script is empty");
  return std::string(text);
}

int fusion(CommandLine& line) {
  Fusion fusion;
  Recipe recipe;
  bool foreground = false;
  bool json = false;
  line.add("--candidate SCRIPT", "Prints one answer to the prompt on its stdin. Repeatable.",
           [&](const std::string& text) { fusion.candidates.push_back(parseScript(text)); });
  line.option("--merge SCRIPT", "Prints the merged answer.", fusion.merge, parseScript);
  line.option("-n, --name NAME", "The task's name. Default: the start of the prompt.", recipe.name);
  line.option("--owner OWNER", "Who is notified.", recipe.owner, parseName);
  line.flag("--json", "Print the task as JSON.", json);
  line.flag("--foreground", "Start no task: do the work here, and print the answer.", foreground);
  const std::vector<std::string> operands = line.parse();
  if (fusion.candidates.empty()) throw UsageError("No candidates. Add --candidate SCRIPT for each");
  if (fusion.merge.empty()) throw UsageError("No merge script. Add --merge SCRIPT");
  if (operands.size() != 1) throw UsageError("Give one prompt, in quotes, or - to read stdin");
  fusion.prompt = operands[0] == "-" ? readAll(STDIN_FILENO, "standard input") : operands[0];
  if (trimmed(fusion.prompt).empty()) throw UsageError("The prompt is empty");

  if (!foreground && !isCommandOfTask()) return fuseInNewTask(fusion, recipe, json);
  for (const std::string_view name : {"name", "owner", "json"}) {
    if (!line.given(name)) continue;
    throw UsageError(formatted("--{} is for a new task, and none is started here", name));
  }
  return fuseHere(fusion);
}

const LinkedCommand kLinked(kManual, fusion);

}  // namespace
}  // namespace bg::fusion_command
