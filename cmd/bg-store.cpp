#include <nlohmann/json.hpp>

#include "cmd/cli/console.hpp"
#include "cmd/cli/entry.hpp"
#include "cmd/views/json.hpp"
#include "runtime/upkeep/backup.hpp"
#include "runtime/upkeep/store_check.hpp"
#include "store/base/error.hpp"
#include "store/base/file.hpp"
#include "store/base/quantities.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg::store_command {
namespace {

constexpr Manual kManual{
    .name = "bg-store",
    .summary = "back up, restore or check the store",
    .usage = "[options] backup FILE\n[options] restore FILE\n[options] check",
    .description =
        "backup writes the tasks with their output to one file, also while tasks run. It replaces "
        "no file but an earlier backup.\n"
        "restore takes such a file, or any copy of tasks.db. It is refused while a task is alive, "
        "and keeps what it replaces in a folder of the store. Tasks that were running at the time "
        "of the backup read as lost; nothing is started or signalled.\n"
        "check reads the whole store, and names each problem with its remedy.",
    .examples = R"(bg-store backup ~/bg.backup
bg-store check
bg-store restore ~/bg.backup)",
    .exitStatus = "0 on success, 1 on failure or if check finds a problem, 2 for bad usage.",
    .operand = "ACTION"};

void backUpTo(const std::string& path, bool json) {
  const int64_t tasks = backUp(Home::locate(), path);
  printLine(json ? jsonText({{"file", validUtf8(path)}, {"tasks", tasks}})
                 : formatted("Saved {} in {}", counted(tasks, "task"), visible(path)));
}

void restoreFrom(const std::string& path, bool json) {
  const Restoration done = restore(Home::locate(), path);
  if (json) {
    return printLine(
        jsonText({{"file", validUtf8(path)},
                  {"lost", done.interrupted},
                  {"outputs", done.withOutputs},
                  {"replaced", done.replaced ? Json(validUtf8(*done.replaced)) : Json()}}));
  }
  printLine("Restored " + visible(path));
  if (!done.withOutputs) printLine("It holds no output, so the store's own stays");
  if (done.interrupted > 0) {
    printLine(
        formatted("Marked as lost: {} that had not ended", counted(done.interrupted, "task")));
  }
  if (done.replaced) printLine("What it replaced is in " + visible(*done.replaced));
}

int check(bool json) {
  const Home home = Home::locate();
  const std::vector<StoreProblem> problems = checkStore(home);
  if (json) {
    Json list = Json::array();
    for (const auto& [what, remedy] : problems) {
      list.push_back({{"problem", validUtf8(what)}, {"remedy", validUtf8(remedy)}});
    }
    printLine(jsonText({{"problems", list}}));
  } else {
    for (const auto& [what, remedy] : problems) printLine(visible(what) + "\n  " + visible(remedy));
    if (problems.empty()) {
      printLine((home.checkUsable() ? "No problem in " : "No store yet in ") +
                visible(home.root()));
    }
  }
  return problems.empty() ? 0 : 1;
}

int store(CommandLine& line) {
  bool json = false;
  line.flag("--json", "Print what was done, or {\"problems\": [...]}.", json);
  const std::vector<std::string> operands = line.parse();
  const std::string action = operands.empty() ? "" : lowerCase(trimmed(operands[0]));
  if (action == "check") {
    if (operands.size() > 1) throw UsageError("check takes no file. BG_HOME names the store");
    return check(json);
  }
  if (action != "backup" && action != "restore") {
    throw UsageError("Give backup FILE, restore FILE or check");
  }
  if (operands.size() != 2 || operands[1].empty() || operands[1] == "-") {
    throw UsageError(formatted("Give the name of one file: bg-store {} FILE", action));
  }
  (action == "backup" ? backUpTo : restoreFrom)(absolutePath(operands[1]), json);
  return 0;
}

const LinkedCommand kLinked(kManual, store);

}  // namespace
}  // namespace bg::store_command
