#include "cmd/cli/console.hpp"
#include "cmd/cli/entry.hpp"
#include "cmd/cli/task_operands.hpp"
#include "cmd/cli/values.hpp"
#include "cmd/views/json.hpp"
#include "runtime/delivery/result.hpp"
#include "runtime/lookup/lineage.hpp"
#include "runtime/lookup/lookup.hpp"
#include "runtime/lookup/owner.hpp"
#include "runtime/lookup/schedule_runs.hpp"
#include "store/base/error.hpp"

namespace bg::result_command {
namespace {

constexpr Manual kManual{
    .name = "bg-result",
    .summary = "print the result of a completed task",
    .usage = "[options] ID",
    .description =
        "A task's result is what it wrote to the file $BG_RESULT_FILE, up to 16 MiB. It is stored "
        "together with the status, if the task completed. In a batch, each item has its own. This "
        "command never waits.",
    .examples = R"(id=$(bg-run -c 'make >&2 && ls build > "$BG_RESULT_FILE"')
bg-wait "$id" && bg-result "$id")",
    .exitStatus =
        "0 on success, 1 if there is no result, 2 for bad usage, 75 while the task runs."};

int result(CommandLine& line) {
  bool json = false;
  int64_t inlineLimit = INT64_MAX;
  std::optional<std::string> owner;
  std::optional<int64_t> number;
  bool joined = false;
  line.option("--item N", "That of a batch's item N, as soon as the item has ended.", number,
              [](std::string_view text) { return parseInteger(text, 1); });
  line.flag("--joined", "With --item, from the newest rerun or resumption that ran it.", joined);
  line.flag("--json", "Print {task, result, firstRetrieval}.", json);
  line.option("--inline-limit SIZE",
              "With --json, give a larger result as a file: result is null, and path is added.",
              inlineLimit, parseSize);
  line.option("--owner OWNER", "Whose task 'last' or a name means.", owner, parseName);
  const std::vector<std::string> texts = line.parse();
  if (texts.size() > 1) throw UsageError("Give one task ID");
  if (line.given("inline-limit") && !json) throw UsageError("--inline-limit needs --json");
  if (joined && !number) throw UsageError("--joined needs an item. Add --item N");

  Database database(Home::locate());
  const std::string id = resolveId(database, texts.empty() ? "" : texts[0], currentOwner(owner));
  const Task task = settleAndLoad(database, lastStartedRun(database, id));
  std::optional<Item> item;
  if (number) {
    const BatchLine batches = batchesOf(database, task, joined);
    item = requireItem(database, batches, *number);
    if (!item->ended() && batches.running) {
      warn(formatted("Item {} of {} is still {}", *number, item->batch, item->statusName()));
      return kTryLater;
    }
  } else if (task.running()) {
    warn(formatted("Task {0} is still running. Wait for it with: bg-wait {0}", task.id));
    return kTryLater;
  }
  const auto handOver = [&](const std::string& content, bool first) {
    print(json ? resultJsonText(database.home(), task, item, content, first, inlineLimit) + '\n'
               : content);
    flushOutput();
  };
  if (item) {
    retrieveResult(database, *item, handOver);
  } else {
    retrieveResult(database, task, handOver);
  }
  return 0;
}

const LinkedCommand kLinked(kManual, result);

}  // namespace
}  // namespace bg::result_command
