#include "cmd/agents/hook/conversation.hpp"
#include "cmd/cli/console.hpp"
#include "cmd/cli/entry.hpp"
#include "cmd/cli/task_operands.hpp"
#include "cmd/cli/values.hpp"
#include "cmd/views/typo_hints.hpp"
#include "runtime/lookup/lineage.hpp"
#include "runtime/lookup/listing.hpp"
#include "runtime/lookup/lookup.hpp"
#include "runtime/lookup/owner.hpp"
#include "runtime/upkeep/cleaning.hpp"
#include "runtime/upkeep/failure_guard.hpp"
#include "store/base/error.hpp"
#include "store/base/quantities.hpp"
#include "store/tables/alerts.hpp"

namespace bg::clean_command {
namespace {

constexpr Manual kManual{
    .name = "bg-clean",
    .summary = "delete finished tasks and their files",
    .usage = "[options] ID...\n[options] --older-than DUR | --keep N | --all",
    .description =
        "Gives the disk space back, and works on a full disk. A running task is never deleted. "
        "--all spares tasks whose notification is still pending.\n"
        "For 30 days, another owner's failed or killed task stays until that owner's bg-wait has "
        "collected it. --keep also leaves the failures that nobody has heard of: for 30 days, and "
        "the latest of each name for good. IDs and --force spare nothing.",
    .examples = R"(bg-clean --older-than 7d
bg-clean --owner cron --keep 100 --quiet
bg-clean --all --status completed --dry-run
bg-clean b1a2)"};

struct Selection {
  TaskFilter filter;
  std::optional<int64_t> endedBefore;
  std::optional<int64_t> keep;
  bool all = false;
  bool quiet = false;
  bool force = false;
  bool dryRun = false;
};

class Sweep {
 public:
  explicit Sweep(const Selection& selection) : selection_(selection), cleaner_(Home::locate()) {}

  /// Says whether all of them had finished.
  bool takeNamed(const std::vector<std::string>& texts) {
    Database& database = cleaner_.database();
    const TaskFilter& filter = selection_.filter;
    bool allFinished = true;
    for (const std::string& id :
         resolveIds(database, texts, currentOwner(filter.owner), Intent::Change)) {
      const Task task = settleAndLoad(database, id);
      if (task.running()) {
        warn(formatted("Task {0} is running. Stop it first, with: bg-kill {0}", id));
        allFinished = false;
      } else if (task.owner != filter.owner.value_or(task.owner) ||
                 (!filter.statuses.empty() &&
                  std::count(filter.statuses.begin(), filter.statuses.end(), task.status()) == 0)) {
        warn(formatted("Task {} does not match --owner or --status, and stays", id));
      } else {
        take(task);
      }
    }
    return allFinished;
  }

  void takeMatching() {
    warnIfUnknown(cleaner_.database(), selection_.filter.queue);
    // Cleaning may itself have left an owner without tasks.
    if (!selection_.quiet) warnIfOwnerUnknown(cleaner_.database(), selection_.filter.owner);
    int64_t toKeep = selection_.keep.value_or(0);
    // --owner only filters: to name an owner is not to have heard of its failures.
    FailureGuard guard(currentOwner(std::nullopt), selection_.keep.has_value());
    forEachMatch(cleaner_.database(), selection_.filter, [&](const Task& task) {
      if (task.running()) return true;
      const bool guarded = !selection_.force && guard.spares(task);
      if (toKeep-- > 0 || task.endTime > selection_.endedBefore.value_or(INT64_MAX)) return true;
      if (guarded) {
        ++sparedFailures_;
      } else if (isUnheard(task) && selection_.all && !selection_.force) {
        ++spared_;
      } else if (!selection_.force && isNeededToJoin(task)) {
        ++sparedBatches_;
      } else {
        take(task);
      }
      return true;
    });
  }

  void finish(bool sweepOrphans) {
    if (!selection_.dryRun) cleaner_.finish(sweepOrphans);
    if (!selection_.dryRun && sweepOrphans) sweepConversations(cleaner_.database().home());
    if (selection_.quiet) return;
    remark(formatted("{} {}, with {} of output.\n", selection_.dryRun ? "Would delete" : "Deleted",
                     counted(taken_, "task"), sizeText(bytes_)));
    if (unread_ > 0)
      remark(formatted("That includes {}.\n", counted(unread_, "pending notification")));
    if (sparedFailures_ > 0) {
      remark(formatted(
          "Spared {} that no wait of the owner has collected. Give their IDs, or add --force.\n",
          counted(sparedFailures_, "failure")));
    }
    if (sparedBatches_ > 0) {
      remark(
          formatted("Spared {} whose items a resumed batch needs for --joined. Give their IDs, or "
                    "add --force.\n",
                    counted(sparedBatches_, "task")));
    }
    if (spared_ > 0) {
      remark(
          formatted("Spared {} with a pending notification. Run bg-inbox first, or add --force.\n",
                    counted(spared_, "task")));
    }
  }

 private:
  bool isUnheard(const Task& task) {
    return task.pending || (task.alerts && pendingAlertOf(cleaner_.database(), task.id));
  }

  /// A successor is newer, so whether it goes is known by now.
  bool isNeededToJoin(const Task& task) {
    if (!task.itemsJson || !task.rerunAs || takenBatches_.contains(*task.rerunAs)) return false;
    const std::optional<Task> next = findTask(cleaner_.database(), *task.rerunAs);
    return next && next->rerunOf == task.id && hasPartOfList(*next);
  }

  void take(const Task& task) {
    if (task.lineItems) takenBatches_.insert(task.id);
    ++taken_;
    if (isUnheard(task)) ++unread_;
    bytes_ += task.output.written - task.output.rotated();
    if (selection_.dryRun) {
      printLine(task.id);
    } else {
      cleaner_.remove(task.id);
    }
  }

  const Selection& selection_;
  Cleaner cleaner_;
  int64_t taken_ = 0;
  int64_t unread_ = 0;
  int64_t spared_ = 0;
  int64_t sparedFailures_ = 0;
  int64_t sparedBatches_ = 0;
  int64_t bytes_ = 0;
  std::set<std::string> takenBatches_;
};

int clean(CommandLine& line) {
  Selection selection;
  TaskFilter& filter = selection.filter;
  line.flag("-a, --all", "Every finished task.", selection.all);
  line.option("--older-than DUR", "Tasks that ended longer ago than this, or before a date.",
              selection.endedBefore, parseCutOff);
  line.option("--keep N", "All but the newest N finished tasks that pass the filters.",
              selection.keep, [](std::string_view text) { return parseInteger(text, 0); });
  line.add("--status STATUS", "Only completed, failed or killed tasks. Repeatable.",
           [&](const std::string& text) {
             for (const Status status : parseStatuses(text)) {
               if (status == Status::Running) throw UsageError("a running task is never deleted");
               filter.statuses.push_back(status);
             }
           });
  line.option("--owner OWNER", "Only this owner's tasks. Default: every owner's.", filter.owner,
              parseName);
  line.option("-q, --queue QUEUE", "Only this queue's tasks.", filter.queue, parseName);
  declareHere(line, filter.place, "Only the tasks of this project.");
  line.flag("--force", "Also delete pending notifications and uncollected failures.",
            selection.force);
  line.flag("--dry-run", "Only print the IDs that would go.", selection.dryRun);
  line.flag("--quiet", "Print nothing unless something is wrong.", selection.quiet);
  const std::vector<std::string> texts = line.parse();
  const bool matching = selection.all || selection.endedBefore || selection.keep;
  if (matching == !texts.empty())
    throw UsageError("Give either task IDs, or --older-than DUR, --keep N or --all");
  if ((filter.queue || filter.place) && !matching)
    throw UsageError("--queue and --here go with --older-than, --keep or --all");

  Sweep sweep(selection);
  const bool succeeded = matching || sweep.takeNamed(texts);
  if (matching) sweep.takeMatching();
  sweep.finish(matching);
  return succeeded ? 0 : 1;
}

const LinkedCommand kLinked(kManual, clean);

}  // namespace
}  // namespace bg::clean_command
