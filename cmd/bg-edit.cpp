#include <unistd.h>

#include "cmd/cli/entry.hpp"
#include "cmd/cli/task_operands.hpp"
#include "cmd/run/request_builder.hpp"
#include "cmd/views/json.hpp"
#include "cmd/views/task_text.hpp"
#include "runtime/lookup/lookup.hpp"
#include "runtime/lookup/schedule_runs.hpp"
#include "store/base/error.hpp"
#include "store/base/text.hpp"

namespace bg::edit_command {
namespace {

constexpr Manual kManual{
    .name = "bg-edit",
    .summary = "change, hold or move a task",
    .usage = "ID... [options] [-- PROGRAM ARG...]\nID... --hold | --release | --first",
    .description =
        "Takes the options of bg-run, which replace the task's own; -e adds to them, and --delay "
        "counts from now. The task keeps its ID, its place and the environment of its launch, and "
        "starts wholly as it was or wholly as edited. If one task cannot be changed, none is.\n"
        "Of a task that has started, these can change: its name and description, its alerts, hooks "
        "and timeouts, and a batch's --jobs.",
    .examples = R"(bg-edit last --first
bg-edit b1a2 b3c4 --hold
bg-edit b1a2 --release -t 2h -- python train.py --lr 0.01
# More items at a time, in a batch that runs.
bg-edit b5d6 -j 16)"};

void showEdited(Database& database, const TaskIds& ids, bool json) {
  if (json) {
    TaskListPrinter list;
    for (const std::string& id : ids) list.add(settleAndLoad(database, id));
    return list.finish();
  }
  for (const std::string& id : isatty(STDERR_FILENO) != 0 ? ids : TaskIds{}) {
    const Task task = settleAndLoad(database, id);
    const std::string detail = detailText(database, task);
    remark(formatted("{} {}: {}\n", id, visible(task.name),
                     detail.empty() ? stateText(task) : detail));
  }
}

int edit(CommandLine& line) {
  bool release = false;
  bool first = false;
  bool json = false;
  line.flag("--release", "Let a held task take its turn.", release).common = true;
  line.flag("--first", "Go before the others in the queue. It gets a higher priority.", first)
      .common = true;
  line.flag("--json", "Print {\"tasks\": [...]} afterwards.", json);
  GivenOptions given;
  given.declare(line, true);
  const std::optional<std::vector<std::string>> program = line.takeAfterDashes();
  const std::vector<std::string> texts = line.parse();
  line.refuseTogether({"hold", "release"});
  line.refuseTogether({"first", "priority"});
  if (texts.empty()) throw UsageError("Task ID is required");
  if (program && program->empty()) throw UsageError("Background command is empty");
  if (!program && line.optionCount() == (json ? 1U : 0U)) {
    throw UsageError("Nothing to change. Give options, or a new command after --");
  }

  Database database(Home::locate());
  TaskIds ids = resolveIds(database, texts, given.owner(), Intent::Change);
  for (std::string& id : ids) id = presentRun(database, id);
  RequestBuilder builder(given);
  std::vector<TaskEdit> edits;
  do {
    edits.clear();
    for (const std::string& id : ids) {
      TaskEdit& edit = edits.emplace_back(builder.edit(database, id, program.value_or(TaskIds{})));
      if (release || line.given("hold")) edit.held = !release;
      edit.first = first;
    }
  } while (!editTasks(database, edits));
  showEdited(database, ids, json);
  return 0;
}

const LinkedCommand kLinked(kManual, edit);

}  // namespace
}  // namespace bg::edit_command
