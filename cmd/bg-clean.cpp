#include <map>
#include <set>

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
#include "runtime/upkeep/size_limit.hpp"
#include "store/base/error.hpp"
#include "store/base/quantities.hpp"
#include "store/tables/alerts.hpp"

namespace bg::clean_command {
namespace {

constexpr Manual kManual{
    .name = "bg-clean",
    .summary = "delete finished tasks and their files",
    .usage =
        "[options] ID...\n[options] --older-than DUR | --keep N | --keep-each N | --all\n[options] "
        "--max-size SIZE",
    .description =
        "Gives the disk space back, and works on a full disk. A running task is never deleted. "
        "--all spares tasks whose notification is still pending.\n"
        "For 30 days, another owner's failed or killed task stays until that owner's bg-wait has "
        "collected it. --keep also leaves the failures that nobody has heard of: for 30 days, and "
        "the latest of each name for good. So does --keep-each. IDs and --force spare nothing.\n"
        "--max-size then drops the oldest outputs until the whole store fits, and their rows stay. "
        "It "
        "fails if that is not enough.",
    .examples = R"(bg-clean --older-than 7d
bg-clean --keep-each 100 --max-size 5G --quiet
bg-clean --all --status completed --dry-run
bg-clean b1a2)"};

struct Selection {
  TaskFilter filter;
  std::optional<int64_t> endedBefore;
  std::optional<int64_t> keep;
  std::optional<int64_t> keepEach;
  std::optional<int64_t> maxSize;
  bool all = false;
  bool quiet = false;
  bool force = false;
  bool dryRun = false;

  [[nodiscard]] bool deletesTasks() const { return all || endedBefore || keep || keepEach; }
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
    FailureGuard guard(currentOwner(std::nullopt), selection_.keep || selection_.keepEach);
    // Two worktrees' tasks of one name are two jobs.
    std::map<std::pair<std::optional<std::string>, std::string>, int64_t> seenOfName;
    forEachMatch(cleaner_.database(), selection_.filter, [&](const Task& task) {
      if (task.running()) return true;
      const bool guarded = !selection_.force && guard.spares(task);
      const bool newOfItsName =
          selection_.keepEach &&
          ++seenOfName[{task.origin.project, task.name}] <= *selection_.keepEach;
      if (toKeep-- > 0 || newOfItsName || task.endTime > selection_.endedBefore.value_or(INT64_MAX))
        return true;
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
    if (selection_.quiet || (sweepOrphans && !selection_.deletesTasks())) return;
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

  /// Says whether the store fits.
  bool limitSize(int64_t limit) {
    Database& database = cleaner_.database();
    const Home& home = database.home();
    int64_t size = storeSize(home) - sizeOfDryRun_;
    if (size <= limit) return true;
    const TaskIds candidates = outputsInOrderOfDropping();
    DroppedOutputs all;
    // Recording the drop can itself take a few pages.
    for (bool more = true; more && size > limit;) {
      const DroppedOutputs dropped =
          dropOutputs(database, candidates, size - limit, selection_.dryRun);
      all.ids.insert(all.ids.end(), dropped.ids.begin(), dropped.ids.end());
      all.bytes += dropped.bytes;
      more = !selection_.dryRun && !dropped.ids.empty();
      if (more) database.truncateLog();
      size = selection_.dryRun ? size - dropped.bytes : storeSize(home);
    }
    for (const std::string& id : selection_.dryRun ? all.ids : TaskIds{}) printLine(id);
    if (!selection_.quiet) {
      remark(formatted("{} the output of {}, {}.\n", selection_.dryRun ? "Would drop" : "Dropped",
                       counted(std::ssize(all.ids), "task"), sizeText(all.bytes)));
    }
    if (size <= limit) return true;
    warn(
        formatted("The store still takes {}, which is more than {}. The rest is the database, and "
                  "what running tasks "
                  "or the filters keep. Delete tasks too, with --keep-each N or --older-than DUR",
                  sizeText(size), sizeText(limit)));
    return false;
  }

 private:
  /// The oldest first, but the failures that a cleaning by count would spare come after all others.
  TaskIds outputsInOrderOfDropping() {
    TaskIds failures;
    TaskIds others;
    FailureGuard guard(currentOwner(std::nullopt), true);
    forEachMatch(cleaner_.database(), selection_.filter, [&](const Task& task) {
      if (task.running() || takenInDryRun_.contains(task.id)) return true;
      const bool guarded = !selection_.force && guard.spares(task);
      if (task.output.written > task.output.rotated())
        (guarded ? failures : others).push_back(task.id);
      return true;
    });
    failures.insert(failures.end(), others.begin(), others.end());
    return {failures.rbegin(), failures.rend()};
  }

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
      if (selection_.maxSize) {
        takenInDryRun_.insert(task.id);
        sizeOfDryRun_ += outputSize(cleaner_.database().home(), task.id);
      }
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
  int64_t sizeOfDryRun_ = 0;
  std::set<std::string> takenBatches_;
  std::set<std::string> takenInDryRun_;
};

int clean(CommandLine& line) {
  Selection selection;
  TaskFilter& filter = selection.filter;
  line.flag("-a, --all", "Every finished task.", selection.all);
  line.option("--older-than DUR", "Tasks that ended longer ago than this, or before a date.",
              selection.endedBefore, parseCutOff);
  line.option("--keep N", "All but the newest N finished tasks that pass the filters.",
              selection.keep, [](std::string_view text) { return parseInteger(text, 0); });
  line.option("--keep-each N", "All but the newest N of each name, in each project.",
              selection.keepEach, [](std::string_view text) { return parseInteger(text, 0); });
  line.option("--max-size SIZE", "Drop the oldest outputs until the store takes no more than this.",
              selection.maxSize, parseSize);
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
  const bool matching = selection.deletesTasks() || selection.maxSize;
  if (matching == !texts.empty()) {
    throw UsageError(
        "Give either task IDs, or --older-than DUR, --keep N, --keep-each N, --max-size SIZE or "
        "--all");
  }
  if ((filter.queue || filter.place) && !matching)
    throw UsageError(
        "--queue and --here go with --older-than, --keep, --keep-each, --max-size or --all");

  Sweep sweep(selection);
  bool succeeded = matching || sweep.takeNamed(texts);
  if (selection.deletesTasks()) sweep.takeMatching();
  sweep.finish(matching);
  if (selection.maxSize) succeeded = sweep.limitSize(*selection.maxSize);
  return succeeded ? 0 : 1;
}

const LinkedCommand kLinked(kManual, clean);

}  // namespace
}  // namespace bg::clean_command
