#include "runtime/upkeep/store_check.hpp"

#include <filesystem>
#include <set>

#include "runtime/control/stray_control.hpp"
#include "runtime/output/reader.hpp"
#include "runtime/recovery/kept_outcome.hpp"
#include "runtime/recovery/lost_tasks.hpp"
#include "runtime/recovery/strays.hpp"
#include "store/base/error.hpp"
#include "store/base/quantities.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/sqlite/backup_file.hpp"
#include "store/tables/schedules.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

/// Most errors about the store are a cause and then, in a sentence of its own, a remedy.
StoreProblem problemOf(const Error& error, const Home& home) {
  const std::string text = error.what();
  // The paths in a command may have full stops of their own.
  const size_t end = text.rfind(". ", text.find(", run: "));
  if (end != std::string::npos && !text.ends_with("bg-store check")) {
    return {text.substr(0, end), text.substr(end + 2)};
  }
  return {text.substr(0, end),
          formatted("Remove that cause, such as a trigger or a file's permissions. Or restore a "
                    "backup into {} with bg-store restore FILE",
                    home.root())};
}

class StoreCheck {
 public:
  explicit StoreCheck(const Home& home) : home_(home) {}

  std::vector<StoreProblem> run() {
    try {
      if (!home_.checkUsable()) return {};
      checkRoom();
      checkDatabase();
    } catch (const StoreError& error) {
      problems_.push_back(error.cause() == StoreError::Cause::Corrupt ? corruption(error)
                                                                      : problemOf(error, home_));
      addStrays(livingIds(home_));
    } catch (const Error& error) {
      problems_.push_back(problemOf(error, home_));
    }
    return std::move(problems_);
  }

 private:
  void checkRoom() {
    // Only a try finds a quota.
    const bool overQuota = !keepReserve(home_) && errno == EDQUOT;
    if (!overQuota && !diskIsFull(home_)) return;
    problems_.push_back({formatted("The disk of {} is full{}, so output is not saved and no task "
                                   "can start",
                                   home_.root(), overQuota ? " up to your quota" : ""),
                         "Free some space, for example with: bg-clean --all"});
  }

  void checkDatabase() {
    Database database(home_);
    if (database.exists()) {
      database.checkIntegrity();
      checkWriting(database);
      checkOutputs(database);
      checkSchedules(database);
    } else if (!listDirectory(home_.outputs()).empty()) {
      problems_.push_back({home_.database() + " is missing or empty, though tasks have run here",
                           "Run bg-store restore FILE with a backup. Without one, the next bg-run "
                           "starts a new database"});
    }
    addStrays(strayIds(database));
    addUnclaimedOutcomes(database);
  }

  [[nodiscard]] StoreProblem corruption(const StoreError& error) const {
    try {
      const BackupReader withoutItsLog(home_.database());
      return {formatted("{0} is sound, but {0}-wal belongs to the database that it replaced",
                        home_.database()),
              "Run: " + shellQuoted({"bg-store", "restore", home_.database()})};
    } catch (const Error&) {
      // A link to the store must stay, and leads to the new one.
      const std::string folder = std::filesystem::canonical(home_.root());
      return {problemOf(error, home_).what,
              "Run bg-store restore FILE with a backup. Without one, start a new store: " +
                  shellQuoted({"mv", "-T", folder, folder + ".corrupt"})};
    }
  }

  void checkWriting(Database& database) {
    const Losses losses = settleLosses(database, runningTaskIds(database), kToolPatience);
    try {
      if (losses.unrecorded) throw StoreError(*losses.unrecorded);
      const Transaction trial(database, Transaction::Durability::Unsynced);
    } catch (const StoreError& error) {
      problems_.push_back(problemOf(error, home_));
      if (!losses.unrecorded) return;
      problems_.back().what = formatted("The end of task {} is not recorded. {}",
                                        losses.tasks.front().id, problems_.back().what);
    }
  }

  void checkOutputs(Database& database) {
    constexpr size_t kMostNamed = 20;
    TaskIds ids;
    forEachTask(database, {}, [&](const Task& task) {
      const std::optional<OutputFile> output = OutputFile::open(home_, task.id);
      const bool whole = output && output->end() >= task.output.written;
      if (!whole && taskExists(database, task.id)) ids.push_back(task.id);
      return true;
    });
    if (ids.empty()) return;
    const std::string count = counted(std::ssize(ids), "task");
    ids.resize(std::min(ids.size(), kMostNamed));
    problems_.push_back(
        {formatted("The output of {} is missing from {}, or cut short", count, home_.outputs()),
         "Run bg-store restore FILE with a backup, or forget them: bg-clean " + joined(ids, " ")});
  }

  void checkSchedules(Database& database) {
    // Between two runs, the next is due and without a supervisor for a moment.
    constexpr Millis kDormantGrace = 10s;
    constexpr Millis kGrace = 1min;
    std::set<std::pair<std::string, std::optional<std::string>>> seen;
    forEachTask(database, {}, [&](const Task& run) {
      if (!run.every) return true;
      const bool newest =
          seen.emplace(run.name, run.origin.project ? run.origin.project : run.origin.directory)
              .second;
      if (newest && run.outcome && run.outcome->reason == Reason::Lost && !run.stopReason &&
          !otherRunningRun(database, run)) {
        problems_.push_back(
            {formatted("The schedule {} has ended with the loss of {}", visible(run.name), run.id),
             "Start it again with bg-run --every, or forget it: bg-clean " + run.id});
      }
      if (!run.running() || run.held || (run.attempt > 0 && !run.dormant())) return true;
      const int64_t due = findRecipe(database, run.id).value_or(Recipe{}).at.value_or(0);
      const Millis late(unixMillis() - std::max(due, run.createTime));
      if (late > (run.dormant() ? kDormantGrace : kGrace)) {
        problems_.push_back(
            {formatted("The schedule {} is overdue by {}", visible(run.name), durationText(late)),
             run.dormant() ? "Run: bg-resume" : "See what it waits for: bg-status " + run.id});
      }
      return true;
    });
  }

  void addStrays(const TaskIds& ids) {
    for (const std::string& id : ids) {
      problems_.push_back({formatted("Task {} is alive without a row that can be read. Its output "
                                     "is in {}",
                                     id, home_.output(id)),
                           "Let it end, or run: bg-kill " + id});
    }
  }

  void addUnclaimedOutcomes(Database& database) {
    for (const std::string& name : listDirectory(home_.outputs())) {
      if (!name.ends_with(".outcome")) continue;
      const std::string id = name.substr(0, name.find('.'));
      const std::optional<KeptOutcome> kept = findKeptOutcome(home_, {.id = id});
      if (!kept || taskExists(database, id)) continue;
      problems_.push_back(
          {formatted("Task {} ended without a row: {}. Its output is in {}", id,
                     kept->ended.outcome.value_or(Outcome{}).error.value_or("it completed"),
                     home_.output(id)),
           "Take what you need, and run: " + shellQuoted({"rm", home_.outcome(id)})});
    }
  }

  const Home& home_;
  std::vector<StoreProblem> problems_;
};

}  // namespace

std::vector<StoreProblem> checkStore(const Home& home) {
  return StoreCheck(home).run();
}

}  // namespace bg
