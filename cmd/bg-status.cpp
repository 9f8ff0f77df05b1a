#include <unistd.h>

#include "cmd/cli/console.hpp"
#include "cmd/cli/entry.hpp"
#include "cmd/cli/task_operands.hpp"
#include "cmd/cli/values.hpp"
#include "cmd/views/csv.hpp"
#include "cmd/views/item_list.hpp"
#include "cmd/views/json.hpp"
#include "cmd/views/output_printer.hpp"
#include "cmd/views/task_details.hpp"
#include "cmd/views/task_table.hpp"
#include "cmd/views/task_text.hpp"
#include "cmd/views/task_tree.hpp"
#include "cmd/views/typo_hints.hpp"
#include "runtime/lookup/lineage.hpp"
#include "runtime/lookup/listing.hpp"
#include "runtime/lookup/lookup.hpp"
#include "runtime/lookup/owner.hpp"
#include "runtime/lookup/upstream.hpp"
#include "runtime/recovery/strays.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/tables/scripted_list.hpp"
#include "store/tables/task_names.hpp"

namespace bg {
namespace {

constexpr Manual kManual{
    .name = "bg-status",
    .summary = "show background tasks",
    .usage = "[options] [ID...]\n--tree [options] [ID...]\n--items ID [options] [--json | --csv]",
    .description =
        "Without IDs, lists every running task and the 20 that ended last. With --all or a filter, "
        "lists every match, newest first. One ID shows every fact about that task. It never waits, "
        "and never consumes a notification.\n"
        "A task's name or a prefix of its ID will do for the ID, and 'last' is your newest task in "
        "this project.",
    .examples = R"(bg-status
bg-status last
bg-status --status failed --since yesterday
bg-status --tree publish
bg-status --items last --status failed
bg-status --items last --csv --sort loss
bg-status --field exitCode b1a2)"};

struct Selection {
  std::vector<std::string> ids;
  TaskFilter filter;
  std::vector<Phase> phases;  ///< Of the running tasks; empty for all.
  std::optional<std::string> name;
  std::optional<int64_t> limit;
  bool all = false;
  bool recent = false;
  bool joined = false;
  bool tree = false;            ///< With all that they need.
  bool foldsSchedules = false;  ///< Of each, only the newest finished run.

  [[nodiscard]] bool filtered() const {
    return all || name || !filter.statuses.empty() || filter.owner || filter.queue ||
           filter.since || filter.place;
  }
};

void forEachChosen(Database& database, const Selection& selection,
                   const std::function<void(const Task&)>& show) {
  const std::string name = caseFolded(trimmed(selection.name.value_or("")));
  const std::string enclosing =
      selection.all || selection.filter.queue || selection.filter.place ? enclosingTaskId() : "";
  int64_t left = selection.limit.value_or(INT64_MAX);
  std::set<std::string> folded;
  const auto visit = [&](const Task& task) {
    if (selection.foldsSchedules && task.every && !task.running() &&
        !folded.insert(task.name).second)
      return true;
    const bool inPhase = !task.phase || selection.phases.empty() ||
                         std::ranges::count(selection.phases, *task.phase) > 0;
    const bool wanted = inPhase && !(task.id == enclosing && task.running()) &&
                        (name.empty() || caseFolded(task.name).find(name) != std::string::npos);
    if (wanted && left-- > 0) show(task);
    return left > 0;
  };
  if (!selection.ids.empty()) {
    std::vector<Task> tasks;
    for (const std::string& id :
         resolveIds(database, selection.ids, currentOwner(selection.filter.owner))) {
      tasks.push_back(settleAndLoad(database, id));
    }
    for (const Task& task : tasks) visit(task);
  } else if (selection.filtered() && !selection.recent) {
    forEachMatch(database, selection.filter, visit);
  } else {
    for (const Task& task : currentTasks(database, selection.filter.owner, selection.filter.place))
      visit(task);
  }
}

void forEachSelected(Database& database, const Selection& selection,
                     const std::function<void(const Task&)>& show) {
  if (!selection.tree) return forEachChosen(database, selection, show);
  UpstreamWalk walk(database, show);
  forEachChosen(database, selection, [&](const Task& task) { walk.add(task); });
  walk.finish();
}

/// As a TaskTable or a TaskTree.
template <typename List>
void printAs(Database& database, const Selection& selection) {
  List list(database);
  forEachSelected(database, selection, [&](const Task& task) { list.add(task); });
  if (list.finish() == 0) {
    warnIfOwnerUnknown(database, selection.filter.owner);
    remark(!idsWithPrefix(database, "b", 1).empty()
               ? "No task matches.\n"
               : "No tasks yet. Start one with: bg-run COMMAND\n");
  } else if (isatty(STDOUT_FILENO) != 0) {
    remark("Output: bg-logs ID   Details: bg-status ID\n");
  }
}

/// A phase will do for a status.
void selectStatuses(Selection& selection, const std::vector<std::string>& texts) {
  std::vector<Status>& statuses = selection.filter.statuses;
  for (const std::string& text : texts) {
    const std::string list = lowerCase(text) + ',';
    for (const std::string_view word : split(list, ',')) {
      if (const std::optional<Phase> phase = phaseNamed(trimmed(word))) {
        selection.phases.push_back(*phase);
      } else {
        statuses.push_back(parseStatuses(word).at(0));
      }
    }
  }
  if (std::ranges::count(statuses, Status::Running) > 0) selection.phases.clear();
  if (!selection.phases.empty()) statuses.push_back(Status::Running);
}

void printFields(Database& database, const Selection& selection,
                 const std::vector<const TaskColumn*>& fields) {
  // A script that asks for one value gets the exact bytes; elsewhere a value must keep to its
  // place.
  const bool exact = selection.ids.size() == 1 && !selection.tree && fields.size() == 1 &&
                     isatty(STDOUT_FILENO) == 0;
  forEachSelected(database, selection, [&](const Task& task) {
    std::vector<std::string> values;
    for (const TaskColumn* field : fields) {
      const std::string value = fieldBytes(database, *field, task);
      values.push_back(exact ? value : visible(value));
    }
    printLine(joined(values, "\t"));
  });
}

void printCsv(Database& database, const Selection& selection, const TaskCsvPrinter& table) {
  bool ascii = true;
  forEachSelected(database, selection,
                  [&](const Task& task) { ascii = ascii && table.isAscii(task); });
  if (!ascii) markCsvAsUtf8();
  table.printHeader();
  forEachSelected(database, selection, [&](const Task& task) { table.add(task); });
}

/// Those that can be typed back.
void printNames() {
  Database database(Home::locate());
  for (const std::string& name : namesInUse(database)) {
    if (name == visible(name) && !name.starts_with('-')) printLine(name);
  }
}

void listItems(const std::string& batch, const std::vector<std::string>& statuses,
               const Selection& selection, ItemListing listing) {
  if (!selection.ids.empty()) throw UsageError("--items takes one batch");
  ItemFilter& filter = listing.filter;
  listing.limit = selection.limit.value_or(INT64_MAX);
  for (const std::string& text : statuses) {
    for (const std::string_view word : split(text, ',')) {
      const bool waiting = lowerCase(trimmed(word)) == "waiting";
      filter.statuses.emplace_back(waiting ? "waiting" : nameOf(parseStatuses(word).at(0)));
    }
  }
  Database database(Home::locate());
  const Task task =
      settleAndLoad(database, resolveId(database, batch, currentOwner(selection.filter.owner)));
  const BatchLine batches = batchesOf(database, task, selection.joined);
  const Task newest = settleAndLoad(database, batches.ids.back());
  printItems(database, batches, listing);
  if (awaitsList(newest, findRecipe(database, newest.id).value_or(Recipe{})))
    warn(formatted("{} has no items, since its script has not given the list", newest.id));
  if (!selection.joined) warnOfPartialList(task);
}

int status(CommandLine& line) {
  Selection selection;
  TaskFilter& filter = selection.filter;
  std::vector<const TaskColumn*> fields;
  std::vector<std::string> statuses;
  std::optional<std::string> batch;
  ItemListing items;
  bool json = false;
  bool csv = false;
  bool complete = false;
  bool names = false;
  line.flag("-a, --all", "List every task.", selection.all);
  declareHere(line, filter.place, "Only this project's tasks.");
  line.add(
      "-s, --status STATUS",
      "Only running, completed, failed or killed tasks, or a phase such as waiting. Repeatable.",
      [&](const std::string& text) { statuses.push_back(text); });
  line.flag("--tree", "Add all that they need, and draw a tree with a bar for each task's time.",
            selection.tree);
  line.option("--items ID", "List a batch's items, whose status can also be waiting.", batch);
  line.flag("--joined", "With --items, each from the newest rerun or resumption that ran it.",
            selection.joined);
  line.option("--sort KEY", "With --items, by this column. -KEY puts the largest first.",
              items.sort);
  line.option("--owner OWNER", "Only this owner's tasks.", filter.owner, parseName);
  line.option("--name TEXT", "Only names that contain TEXT, in any letter case.", selection.name);
  line.option("-q, --queue QUEUE", "Only this queue's tasks.", filter.queue, parseName);
  line.option("--since WHEN", "Only tasks that had not ended by then: 2h, yesterday, 2026-03-14.",
              filter.since, parseSince);
  line.flag("--recent", "With --owner or --here, keep to the running and the last 20.",
            selection.recent);
  line.option("--limit N", "At most N tasks.", selection.limit,
              [](std::string_view text) { return parseInteger(text, 0); });
  line.flag("--json", "Print {\"tasks\": [...]}.", json);
  line.flag("--csv", "Print a table for a spreadsheet. For tasks, --field chooses its columns.",
            csv);
  line.add("--ids", "Print one ID a line.",
           [&](const std::string&) { fields = {&columnOfKey("id")}; });
  line.add("--field KEY", "Print one value of the JSON a line. Repeatable, with tabs between.",
           [&](const std::string& key) { fields.push_back(&columnOfKey(key)); });
  line.flag("--complete", "Print IDs and names for shell completion.", complete);
  line.flag("--names", "Print the names of the running and the latest tasks, likewise.", names);
  selection.ids = line.parse();
  if (names) {
    if (line.optionCount() > 1 || !selection.ids.empty()) {
      throw UsageError("--names stands alone. For the names of some tasks, use --field name");
    }
    printNames();
    exitAtOnce(0);
  }
  line.refuseTogether({"json", "ids", "field", "complete"});
  line.refuseTogether({"csv", "json", "ids", "complete"});
  if (batch) {
    for (const std::string_view name :
         {"all", "here", "name", "queue", "since", "recent", "ids", "field", "tree"}) {
      line.refuseTogether({"items", name});
    }
    if (json) items.format = ItemListing::Format::Object;
    if (csv) items.format = ItemListing::Format::Csv;
    listItems(*batch, statuses, selection, items);
    exitAtOnce(0);
  }
  if (selection.joined) throw UsageError("--joined needs a batch. Add --items ID");
  if (items.sort) throw UsageError("--sort needs a batch. Add --items ID");
  if (filter.place && !selection.ids.empty()) throw UsageError("Give task IDs or --here, not both");
  selectStatuses(selection, statuses);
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
  warnIfUnknown(database, filter.queue);
  if (json) {
    TaskListPrinter list;
    forEachSelected(database, selection, [&](const Task& task) { list.add(task); });
    list.finish();
  } else if (csv) {
    printCsv(database, selection, TaskCsvPrinter(fields));
  } else if (!fields.empty()) {
    printFields(database, selection, fields);
  } else if (complete) {
    forEachSelected(database, selection, [](const Task& task) {
      printLine(formatted("{}\t{}: {}", task.id, nameOf(task.status()), visible(task.name)));
    });
  } else if (selection.tree) {
    printAs<TaskTree>(database, selection);
  } else if (selection.ids.size() == 1) {
    forEachSelected(database, selection,
                    [&](const Task& task) { print(taskDetails(database, task)); });
  } else {
    selection.foldsSchedules = filter.place && line.optionCount() == 1;
    printAs<TaskTable>(database, selection);
  }
  if (!json && fields.empty() && !complete) {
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
