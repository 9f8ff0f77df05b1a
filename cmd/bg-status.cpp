#include <unistd.h>

#include "cmd/cli/console.hpp"
#include "cmd/cli/entry.hpp"
#include "cmd/cli/values.hpp"
#include "cmd/views/item_list.hpp"
#include "cmd/views/json.hpp"
#include "cmd/views/task_details.hpp"
#include "cmd/views/task_table.hpp"
#include "cmd/views/task_text.hpp"
#include "runtime/tasks/listing.hpp"
#include "runtime/tasks/lookup.hpp"
#include "runtime/tasks/owner.hpp"
#include "runtime/tasks/strays.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

constexpr Manual kManual{
    .name = "bg-status",
    .summary = "show background tasks",
    .usage = "[options] [ID...]\n--items ID [--status STATUS] [--limit N] [--json]",
    .description =
        "Without IDs, lists every running task and the 20 that ended last. With --all or a filter, "
        "lists every match, newest first. One ID shows every fact about that task. It never waits, "
        "and never consumes a notification.\n"
        "An ID can be shortened to a prefix, and 'last' is your newest task.",
    .examples = R"(bg-status
bg-status last
bg-status --status failed --since yesterday
bg-status --items last --status failed
bg-status --field exitCode b1a2)"};

struct Selection {
  std::vector<std::string> ids;
  TaskFilter filter;
  std::optional<std::string> name;
  std::optional<int64_t> limit;
  bool all = false;
  bool recent = false;

  [[nodiscard]] bool filtered() const {
    return all || name || !filter.statuses.empty() || filter.owner || filter.queue || filter.since;
  }
};

void forEachSelected(Database& database, const Selection& selection,
                     const std::function<void(const Task&)>& show) {
  const std::string name = caseFolded(trimmed(selection.name.value_or("")));
  const std::string enclosing = selection.all || selection.filter.queue ? enclosingTaskId() : "";
  int64_t left = selection.limit.value_or(INT64_MAX);
  const auto visit = [&](const Task& task) {
    const bool wanted = !(task.id == enclosing && task.running()) &&
                        (name.empty() || caseFolded(task.name).find(name) != std::string::npos);
    if (wanted && left-- > 0) show(task);
    return left > 0;
  };
  if (!selection.ids.empty()) {
    std::vector<Task> tasks;
    for (const std::string& id :
         resolveIds(database, selection.ids, currentOwner(selection.filter.owner))) {
      tasks.push_back(lookUp(database, id));
    }
    for (const Task& task : tasks) visit(task);
  } else if (selection.filtered() && !selection.recent) {
    forEachMatch(database, selection.filter, visit);
  } else {
    for (const Task& task : currentTasks(database, selection.filter.owner)) visit(task);
  }
}

void printTable(Database& database, const Selection& selection) {
  TaskTable table(database);
  forEachSelected(database, selection, [&](const Task& task) { table.add(task); });
  if (table.finish() == 0) {
    remark(!idsWithPrefix(database, "b", 1).empty()
               ? "No task matches.\n"
               : "No tasks yet. Start one with: bg-run COMMAND\n");
  } else if (isatty(STDOUT_FILENO) != 0) {
    remark("Output: bg-logs ID   Details: bg-status ID\n");
  }
}

void listItems(const std::string& batch, const std::vector<std::string>& statuses,
               const Selection& selection, bool json) {
  if (!selection.ids.empty()) throw UsageError("--items takes one batch");
  ItemFilter filter;
  for (const std::string& text : statuses) {
    for (const std::string_view word : split(text, ',')) {
      const bool waiting = lowerCase(trimmed(word)) == "waiting";
      filter.statuses.emplace_back(waiting ? "waiting" : nameOf(parseStatuses(word).at(0)));
    }
  }
  Database database(Home::locate());
  const Task task =
      lookUp(database, resolveId(database, batch, currentOwner(selection.filter.owner)));
  printItems(database, task, filter, selection.limit.value_or(INT64_MAX), json);
}

int status(CommandLine& line) {
  Selection selection;
  TaskFilter& filter = selection.filter;
  const TaskColumn* field = nullptr;
  std::vector<std::string> statuses;
  std::optional<std::string> batch;
  bool json = false;
  bool complete = false;
  line.flag("-a, --all", "List every task.", selection.all);
  line.add("--status STATUS", "Only running, completed, failed or killed tasks. Repeatable.",
           [&](const std::string& text) { statuses.push_back(text); });
  line.option("--items ID", "List a batch's items, whose status can also be waiting.", batch);
  line.option("--owner OWNER", "Only this owner's tasks.", filter.owner, parseName);
  line.option("--name TEXT", "Only names that contain TEXT, in any letter case.", selection.name);
  line.option("-q, --queue QUEUE", "Only this queue's tasks.", filter.queue, parseName);
  line.option("--since WHEN", "Only tasks that had not ended by then: 2h, yesterday, 2026-03-14.",
              filter.since, [](std::string_view text) { return parsePastTime(text); });
  line.flag("--recent", "With --owner, keep to the running and the last 20.", selection.recent);
  line.option("--limit N", "At most N tasks.", selection.limit,
              [](std::string_view text) { return parseInteger(text, 0); });
  line.flag("--json", "Print {\"tasks\": [...]}.", json);
  line.add("--ids", "Print one ID a line.",
           [&](const std::string&) { field = &columnOfKey("id"); });
  line.add("--field KEY", "Print one value of the JSON a line.",
           [&](const std::string& key) { field = &columnOfKey(key); });
  line.flag("--complete", "Print IDs and names for shell completion.", complete);
  selection.ids = line.parse();
  line.refuseTogether({"json", "ids", "field", "complete"});
  if (batch) {
    for (const std::string_view name :
         {"all", "name", "queue", "since", "recent", "ids", "field"}) {
      line.refuseTogether({"items", name});
    }
    listItems(*batch, statuses, selection, json);
    exitAtOnce(0);
  }
  for (const std::string& text : statuses) {
    for (const Status status : parseStatuses(text)) filter.statuses.push_back(status);
  }
  for (const std::string_view name : {"all", "status", "name", "queue", "since"}) {
    line.refuseTogether({name, "recent"});
    if (line.given(name) && !selection.ids.empty()) {
      throw UsageError(formatted("Give task IDs or --{}, not both", name));
    }
  }

  Database database(Home::locate());
  if (selection.ids.empty() && !complete) {
    for (const std::string& id : strayIds(database)) warn(strayText(database.home(), id));
  }
  if (json) {
    TaskListPrinter list;
    forEachSelected(database, selection, [&](const Task& task) { list.add(task); });
    list.finish();
  } else if (field != nullptr) {
    // A script that asks about one task gets the exact text; elsewhere a value must keep to its
    // line.
    const bool exact = selection.ids.size() == 1 && isatty(STDOUT_FILENO) == 0;
    forEachSelected(database, selection, [&](const Task& task) {
      const std::string value = fieldText(*field, task);
      printLine(exact ? value : visible(value));
    });
  } else if (complete) {
    forEachSelected(database, selection, [](const Task& task) {
      printLine(formatted("{}\t{}: {}", task.id, nameOf(task.status()), visible(task.name)));
    });
  } else if (selection.ids.size() == 1) {
    forEachSelected(database, selection,
                    [&](const Task& task) { print(taskDetails(database, task)); });
  } else {
    printTable(database, selection);
  }
  if (!json && field == nullptr && !complete) {
    const std::optional<std::string> holder = stoppedHolderOf(database.home().writerLock());
    if (holder) warn("Nothing can start or end: the store is locked by " + *holder);
  }
  exitAtOnce(0);
}

}  // namespace
}  // namespace bg

int main(int argc, char** argv) {
  return bg::runCommand(bg::kManual, argc, argv, bg::status);
}
