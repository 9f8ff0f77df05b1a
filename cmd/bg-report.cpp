#include <unistd.h>

#include "cmd/cli/console.hpp"
#include "cmd/cli/entry.hpp"
#include "cmd/cli/task_operands.hpp"
#include "cmd/cli/values.hpp"
#include "runtime/delivery/telemetry.hpp"
#include "runtime/lookup/lookup.hpp"
#include "runtime/lookup/owner.hpp"
#include "store/base/error.hpp"
#include "store/base/file.hpp"
#include "store/base/strings.hpp"
#include "store/model/alert.hpp"

namespace bg::report_command {
namespace {

constexpr Manual kManual{
    .name = "bg-report",
    .summary = "report a task's progress, from inside it",
    .usage = "[--progress AMOUNT] [--message TEXT] [--json OBJECT]",
    .description =
        "Merges the values into the task's telemetry, which bg-status, bg-wait and bg-top show. "
        "Objects merge key by key, and null removes a key. The telemetry holds at most 64 KiB. Bad "
        "input is refused, and earlier values stay. Inside an item of a batch, the values are that "
        "item's, and bg-status --items shows them.",
    .examples = R"(bg-report --progress 3/10 --message 'resizing cat.jpg'
bg-report --json '{"model": "m", "tokenUsage": {"input": 1200}}')",
    .operand = ""};

int report(CommandLine& line) {
  ProgressReport progress;
  std::optional<std::string> json;
  std::string id = enclosingTaskId();
  line.option("-p, --progress AMOUNT", "How far it is: 3/10, 42% or 0.42.", progress.fraction,
              parseProgress);
  line.option("-m, --message TEXT", "What it is doing.", progress.message);
  line.add("--json OBJECT", "Any keys, as a JSON object. With -, it is read from stdin.",
           [&](const std::string& text) {
             if (json) throw UsageError("it is given twice. Put all the keys in one object");
             json = text;
           });
  std::optional<std::string> alert;
  line.option("--alert TEXT", "Wake the task's owner with this text.", alert);
  line.option("--task ID", "Report for this task. Default: $BG_TASK_ID.", id);
  line.parse();
  const bool hasTelemetry = progress.fraction || progress.message || json;
  if (!hasTelemetry && !alert) {
    throw UsageError("Nothing to report. Give --progress, --message, --json or --alert");
  }
  if (alert && trimmed(*alert).empty()) throw UsageError("--alert: it is empty");
  if (alert && alert->size() > kAlertEventBytes) {
    throw UsageError(formatted("--alert: the text has {} bytes, and the limit is {}", alert->size(),
                               kAlertEventBytes));
  }
  if (id.empty() && !line.given("task")) {
    throw UsageError(
        "Not inside a task: BG_TASK_ID is not set. Run under bg-run, or add --task ID");
  }
  if (json == "-") json = readAll(STDIN_FILENO, "standard input", kMaxTelemetryBytes + 1);

  const Home home = Home::locate();
  {
    Database database(home);
    id = resolveId(database, id, currentOwner(), Intent::Change);
  }
  // A script may be running with -e, so a dropped report is no failure.
  const auto whyDropped = hasTelemetry ? reportTelemetry(home, id, json, progress) : std::nullopt;
  if (whyDropped) warn(formatted("{}. The report is dropped", *whyDropped));
  if (alert) {
    // It is never dropped: it waits for the store, or fails.
    Database database(home);
    reportAlert(database, id, *alert);
  }
  return 0;
}

const LinkedCommand kLinked(kManual, report);

}  // namespace
}  // namespace bg::report_command
