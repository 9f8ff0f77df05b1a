#include "runtime/backend/backend.hpp"

#include <sys/stat.h>
#include <unistd.h>
#include <array>

#include "runtime/execution/hidden_script.hpp"
#include "runtime/execution/local.hpp"
#include "runtime/execution/remains.hpp"
#include "runtime/ipc/lifeline.hpp"
#include "runtime/process/identity.hpp"
#include "runtime/slurm/batch_execution.hpp"
#include "runtime/slurm/jobs.hpp"
#include "runtime/slurm/step.hpp"
#include "store/base/error.hpp"
#include "store/base/fields.hpp"
#include "store/tables/items.hpp"
#include "store/tables/scripted_list.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

/// Whether the row can be believed that the task's supervisor died before the task's end.
bool diedOnDuty(const Home& home, const Task& task) {
  // One that dies leaves its lifeline. Without that the row may be from a backup, and the task may
  // have ended well and left a server running on purpose.
  // A durable task's surroundings last only until its end, and so prove as much.
  struct stat facts {};
  if (lstat(home.lifeline(task.id).c_str(), &facts) != 0 &&
      lstat(home.surroundings(task.id).c_str(), &facts) != 0) {
    return false;
  }
  // A copy of a store reads its original's running tasks as lost.
  const std::optional<Process> supervisor = findSupervisor(task.supervisor);
  const auto held = supervisor ? lifelineHeldBy(supervisor->pid, task.id) : std::nullopt;
  return !held || isSameFile(held->store, home.root());
}

/// From the row, which knows how many items there are, and -j as it is now.
int64_t mostItemsAtOnce(const Home& home, const std::string& id) {
  Database database(home, Database::Access::Supervisor);
  const std::optional<Task> batch = findTask(database, id);
  if (!batch) throw Error("Cannot start the batch: its row is gone");
  if (awaitsList(*batch, findRecipe(database, id).value_or(Recipe{})))
    return batch->jobs.value_or(1);
  const ItemCounts counts = ItemCounts::fromJson(batch->itemsJson.value_or(""));
  return std::min(batch->jobs.value_or(1), counts.waiting() + counts.running);
}

std::unique_ptr<Execution> runHere(std::string_view id, const ChildPlan& command,
                                   bool hidesScript) {
  if (hidesScript) return std::make_unique<LocalExecution>(id, withHiddenScript(command));
  return std::make_unique<LocalExecution>(id, command);
}

class LocalBackend final : public Backend {
  [[nodiscard]] std::unique_ptr<Execution> prepare(const Home& /*home*/, const Recipe& recipe,
                                                   std::string_view id,
                                                   const ChildPlan& command) const override {
    // A batch's own command is its runner.
    return runHere(id, command, recipe.hidesScript && !recipe.batch);
  }
  [[nodiscard]] Allocation allocation() const override { return {.size = INT64_MAX}; }
  [[nodiscard]] std::unique_ptr<Execution> prepareItem(const Allocation& /*allocation*/,
                                                       const Recipe& recipe, std::string_view id,
                                                       int64_t /*number*/,
                                                       const ChildPlan& command) const override {
    return runHere(id, command, recipe.hidesScript);
  }
  [[nodiscard]] bool stopReachesItems() const override { return true; }
  void signal(const Task& task, int number) const override { signalLocalTask(task, number); }
  [[nodiscard]] std::vector<std::string> removeRemains(
      const std::vector<Task>& lost) const override {
    return killLocalRemains(lost);
  }
};

class SlurmBackend final : public Backend {
  [[nodiscard]] std::unique_ptr<Execution> prepare(const Home& home, const Recipe& recipe,
                                                   std::string_view id,
                                                   const ChildPlan& command) const override {
    if (!recipe.batch)
      return std::make_unique<SlurmExecution>(id, command, planSrun(recipe, id, command),
                                              recipe.split);
    return std::make_unique<SlurmBatchExecution>(
        recipe, id, command, [home, id = std::string(id)] { return mostItemsAtOnce(home, id); });
  }
  [[nodiscard]] Allocation allocation() const override {
    // It was written at once, and the kernel's limit on a variable bounds it.
    static std::array<char, size_t{132} * 1024> buffer;
    const ssize_t count = TEMP_FAILURE_RETRY(read(STDIN_FILENO, buffer.data(), buffer.size()));
    if (count <= 0) throw SystemError("read", "its allocation");
    return decodeFields<Allocation>({buffer.data(), static_cast<size_t>(count)});
  }
  [[nodiscard]] std::unique_ptr<Execution> prepareItem(const Allocation& allocation,
                                                       const Recipe& recipe, std::string_view id,
                                                       int64_t number,
                                                       const ChildPlan& command) const override {
    setenv("PATH", allocation.toolPath.c_str(), 1);
    ChildPlan gated = command;
    gated.gated = true;
    return std::make_unique<SlurmStepExecution>(recipe, allocation.jobId,
                                                formatted("{}.{}", id, number), gated);
  }
  [[nodiscard]] bool stopReachesItems() const override { return false; }
  void signal(const Task& task, int number) const override { signalSlurmTask(task, number); }
  [[nodiscard]] std::vector<std::string> removeRemains(
      const std::vector<Task>& lost) const override {
    const auto mayHaveJob = [](const Task& task) { return task.onSlurm && task.attempt > 0; };
    TaskIds ids;
    for (const Task& task : lost) {
      if (mayHaveJob(task)) ids.push_back(task.id);
    }
    const std::vector<std::string> jobs = removeSlurmJobs(ids);
    std::vector<std::string> survivors(lost.size());
    for (size_t index = 0, job = 0; index < lost.size(); ++index) {
      if (mayHaveJob(lost[index])) survivors[index] = jobs.at(job++);
    }
    return survivors;
  }
};

const Backend& backend(bool onSlurm) {
  static const LocalBackend kLocal;
  static const SlurmBackend kSlurm;
  if (onSlurm) return kSlurm;
  return kLocal;
}

}  // namespace

const Backend& Backend::of(const Recipe& recipe) {
  return backend(recipe.slurm);
}

const Backend& Backend::of(const Task& task) {
  return backend(task.onSlurm);
}

std::vector<std::string> killRemains(const Home& home, std::vector<Task> lost) {
  for (Task& task : lost) {
    if (!diedOnDuty(home, task)) task.attempt = 0;  // What never started has left nothing.
  }
  // These first: an srun is among them, and could otherwise submit its job after we have looked.
  std::vector<std::string> survivors = backend(false).removeRemains(lost);
  const std::vector<std::string> jobs = backend(true).removeRemains(lost);
  for (size_t index = 0; index < jobs.size(); ++index) {
    std::string& text = survivors[index];
    if (!jobs[index].empty()) text += (text.empty() ? "" : "; ") + jobs[index];
  }
  return survivors;
}

}  // namespace bg
