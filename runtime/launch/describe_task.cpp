#include "runtime/launch/describe_task.hpp"

#include <unistd.h>

#include <nlohmann/json.hpp>

#include "runtime/process/limits.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

constexpr size_t kDefaultNameLength = 60;

std::string jsonArray(const std::vector<std::string>& texts) {
  nlohmann::json array = nlohmann::json::array();
  for (const std::string& text : texts) array.push_back(validUtf8(text));
  return array.dump();
}

std::optional<std::string_view> scriptOf(const std::vector<std::string>& argv) {
  if (argv.size() == 3 && argv[0].ends_with("sh") && argv[1] == "-c") return argv[2];
  return std::nullopt;
}

/// As many as the slots allow, or else as the CPUs that this process may use.
int64_t defaultJobs(const Recipe& recipe) {
  if (!recipe.slots.empty()) return std::ssize(recipe.slots) / recipe.weight;
  constexpr int64_t kOnSlurm = 8;  // This machine says nothing of the cluster.
  if (recipe.slurm) return kOnSlurm;
  return usableCpus();
}

}  // namespace

Task describeTask(const Recipe& recipe, const std::string& owner) {
  constexpr size_t kLongestOwner = 1024;
  if (owner.size() > kLongestOwner || owner.find('\0') != std::string::npos) {
    throw UsageError("The owner's name holds a NUL byte, or is past the limit of 1 KiB");
  }

  Task task;
  task.command = shellQuoted(recipe.argv);
  if (recipe.name && !trimmed(*recipe.name).empty()) {
    task.name = validUtf8(*recipe.name);
  } else {
    task.name = defaultName(scriptOf(recipe.argv).value_or(task.command));
  }
  if (recipe.description) task.description = validUtf8(*recipe.description);
  task.argvJson = jsonArray(recipe.argv);
  task.cwd = validUtf8(recipe.cwd);
  task.owner = owner;
  task.createTime = unixMillis();
  if (recipe.timeout) task.timeoutSeconds = std::chrono::duration<double>(*recipe.timeout).count();
  task.memoryLimit = recipe.memory;
  task.isAgent = recipe.agent;
  task.notify = recipe.notify;
  task.trigger = recipe.trigger;
  task.persist = recipe.persist;
  task.onSlurm = recipe.slurm;
  task.queue = recipe.queue;
  task.priority = recipe.priority;
  task.key = recipe.key;
  task.every = recipe.every;
  if (recipe.projectFile) task.projectFile = validUtf8(*recipe.projectFile);
  if (recipe.batch) task.jobs = recipe.jobs.value_or(defaultJobs(recipe));
  if (task.jobs == kMaxRunningTasks && !recipe.slots.empty()) task.jobs = defaultJobs(recipe);
  task.afterJson = jsonArray(recipe.needed(Until::Completed));
  task.afterEndJson = jsonArray(recipe.needed(Until::Ended));
  task.afterReadyJson = jsonArray(recipe.needed(Until::Ready));
  if (recipe.restart != Restart::Never) {
    task.restart = recipe.restart == Restart::Always ? "always" : "on-failure";
  }
  task.interactive = recipe.interactive;
  if (!recipe.batch) task.weight = recipe.weight;
  task.notBefore = recipe.at;
  if (recipe.delay > 0ms) task.notBefore = task.createTime + recipe.delay.count();
  return task;
}

QueueChange takeQueueChange(Recipe& recipe) {
  if (recipe.batch) return {};
  QueueChange change{.jobs = std::exchange(recipe.jobs, std::nullopt),
                     .slotVariable = std::exchange(recipe.slotVariable, std::nullopt)};
  if (!recipe.slots.empty()) change.slots = std::exchange(recipe.slots, {});
  return change;
}

std::string defaultName(std::string_view command) {
  return validUtf8(abbreviated(trimmed(command), kDefaultNameLength));
}

}  // namespace bg
