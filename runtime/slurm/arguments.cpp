#include "runtime/slurm/arguments.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/model/home.hpp"

namespace bg {
namespace {

struct ReservedOption {
  char letter;
  std::string_view name;
  std::string_view why;
};

constexpr std::string_view kOneCopy = "a task is one copy of its command, on one node";
constexpr std::string_view kOwnJob = "a task is a job of its own, in the default cluster";
constexpr std::string_view kOwnOutput = "the output goes unchanged to the task's log";
constexpr std::string_view kNoBroadcast =
    "it would copy the shell that starts the program. Put the program on a shared file system";
constexpr std::string_view kRunsNothing = "it would run nothing";

constexpr auto kReserved = std::to_array<ReservedOption>({
    {'J', "job-name", "the job is found by its name, which is the task's ID. Use --name"},
    {'n', "ntasks", kOneCopy},
    {'N', "nodes", kOneCopy},
    {0, "ntasks-per-node", kOneCopy},
    {0, "tasks-per-node", kOneCopy},
    {0, "ntasks-per-gpu", kOneCopy},
    {0, "ntasks-per-tres", kOneCopy},
    {0, "multi-prog", kOneCopy},
    {0, "het-group", kOneCopy},
    {0, "pack-group", kOneCopy},
    {0, "jobid", kOwnJob},
    {0, "interactive", kOwnJob},
    {0, "uid", "the job is looked for among your own"},
    {0, "async", "srun must stay, to relay the output and report the end"},
    {0, "bcast", kNoBroadcast},
    {0, "send-libs", kNoBroadcast},
    {0, "debugger-test", kRunsNothing},
    {0, "autocomplete", kRunsNothing},
    {'M', "clusters", kOwnJob},
    {'Z', "no-allocate", kOwnJob},
    {'o', "output", kOwnOutput},
    {'e', "error", kOwnOutput},
    {'l', "label", kOwnOutput},
    {'Q', "quiet", "srun's messages tell what became of the job"},
    {'i', "input", "use bg-run's own --stdin"},
    {'D', "chdir", "use bg-run's own --cwd"},
    {0, "pty", "use bg-run's own --pty"},
    {0, "test-only", kRunsNothing},
    {'h', "help", kRunsNothing},
    {0, "usage", kRunsNothing},
    {'V', "version", kRunsNothing},
});

constexpr std::string_view kGpusOfItem = "it is not for each item. Use --gpus-per-task";

constexpr auto kReservedInBatch = std::to_array<ReservedOption>({
    {0, "mem", "it is not for each item. Use --mem-per-cpu"},
    {'G', "gpus", kGpusOfItem},
    {0, "gres", kGpusOfItem},
    {0, "gpus-per-node", kGpusOfItem},
    {0, "gpus-per-socket", kGpusOfItem},
    {0, "no-shell", "the job is held by a command"},
});

constexpr auto kMemoryOfItem =
    std::to_array<ReservedOption>({{0, "mem-per-cpu"}, {0, "mem-per-gpu"}});

constexpr auto kOtherNeedsOfItem = std::to_array<ReservedOption>({
    {'c', "cpus-per-task"},
    {0, "gpus-per-task"},
    {0, "tres-per-task"},
    {0, "cpus-per-gpu"},
    {0, "threads-per-core"},
    {'O', "overcommit"},
    {0, "hint"},
    {0, "cpu-freq"},
    {0, "gpu-freq"},
    {0, "oom-kill-step"},
    {0, "acctg-freq"},
    {0, "profile"},
    {0, "network"},
});

/// With one of these, the user has said how items share cores.
constexpr auto kUseOfCores = std::to_array<ReservedOption>({{0, "threads-per-core"},
                                                            {0, "ntasks-per-core"},
                                                            {'B', "extra-node-info"},
                                                            {'O', "overcommit"},
                                                            {0, "hint"}});

/// Those that salloc does not know, does not pass on, or takes for another.
constexpr auto kOnlyForSteps = std::to_array<ReservedOption>({
    {0, "accel-bind"},       {0, "container"},     {0, "cpu-bind"},
    {'X', "disable-status"}, {0, "epilog"},        {0, "exact"},
    {0, "export"},           {0, "gpu-bind"},      {'K', "kill-on-bad-exit"},
    {0, "mem-bind"},         {0, "mpi"},           {0, "msg-timeout"},
    {0, "open-mode"},        {0, "overlap"},       {'E', "preserve-env"},
    {0, "prolog"},           {0, "propagate"},     {0, "quit-on-interrupt"},
    {'r', "relative"},       {0, "resv-ports"},    {0, "slurmd-debug"},
    {0, "task-epilog"},      {0, "task-prolog"},   {'T', "threads"},
    {'u', "unbuffered"},     {'W', "wait"},        {0, "wait-for-children"},
    {0, "treewidth"},        {0, "tres-bind"},     {0, "external-launcher"},
    {0, "compress"},         {0, "bcast-exclude"},
});

/// srun's letters that take no value, so that another option can follow in the same word.
constexpr std::string_view kFlagLetters = "EHOsuvX";

/// An option as srun reads it. Of several letters, it is the first that is not a plain flag, or
/// else the last.
struct SrunOption {
  char letter = 0;
  std::string_view name;
  std::string_view value;
  bool takesNextWord = false;

  explicit SrunOption(std::string_view word) {
    if (word.starts_with("--")) {
      const size_t equals = word.find('=');
      name = word.substr(0, equals).substr(2);
      takesNextWord = equals == std::string_view::npos;
      if (!takesNextWord) value = word.substr(equals + 1);
    } else if (const size_t at = word.find_first_not_of(kFlagLetters, 1); at < word.size()) {
      letter = word[at];
      value = word.substr(at + 1);
      takesNextWord = value.empty();
    } else {
      letter = word.back();
    }
  }

  /// srun accepts any unambiguous start of a name.
  [[nodiscard]] bool means(const ReservedOption& option) const {
    return name.empty() ? letter != 0 && letter == option.letter : option.name.starts_with(name);
  }
};

bool isAmong(const std::string& word, std::span<const ReservedOption> options) {
  return std::ranges::any_of(
      options, [&](const ReservedOption& option) { return SrunOption(word).means(option); });
}

/// The recipe's memory in Slurm's unit, rounded up, for each of `parts`.
int64_t megabytesOf(int64_t bytes, int64_t parts = 1) {
  const int64_t divisor = parts << 20;
  return (bytes + divisor - 1) / divisor;
}

int64_t cpusOfItem(const Recipe& recipe) {
  int64_t cpus = 1;
  for (const std::string& word : recipe.slurmArguments) {
    if (const SrunOption option(word); option.means({'c', "cpus-per-task"}))
      cpus = std::clamp<int64_t>(toInteger(option.value).value_or(1), 1, INT32_MAX);
  }
  return cpus;
}

/// How many CPUs an option asks for each item, or for each of its GPUs.
std::optional<int64_t> cpusAskedBy(const SrunOption& option) {
  if (option.means({'c', "cpus-per-task"}) || option.means({0, "cpus-per-gpu"}))
    return toInteger(option.value);
  if (!option.means({0, "tres-per-task"})) return std::nullopt;
  for (const std::string_view resource : split(option.value, ',')) {
    if (resource.starts_with("cpu=") || resource.starts_with("cpu:"))
      return toInteger(resource.substr(4));
  }
  return std::nullopt;
}

/// A job is given threads, but each step takes whole cores, and Slurm places steps rightly only if
/// their CPUs fill those. An even number fills cores of two threads. Any other is counted in cores.
std::optional<std::string> optionForWholeCores(const Recipe& recipe) {
  for (const char* variable : {"SALLOC_HINT", "SLURM_HINT", "SALLOC_THREADS_PER_CORE"}) {
    if (!environmentValue(variable).empty()) return std::nullopt;
  }
  int64_t cpus = 1;
  for (const std::string& word : recipe.slurmArguments) {
    // These two are whole names, and not the starts of longer ones.
    if (word.starts_with("--ntasks=") || word.starts_with("--threads=")) continue;
    if (isAmong(word, kUseOfCores)) return std::nullopt;
    cpus = cpusAskedBy(SrunOption(word)).value_or(cpus);
  }
  return cpus % 2 == 0 ? "--ntasks-per-core=1" : "--threads-per-core=1";
}

void refuseReservedInBatch(const std::string& word, std::string_view batchOption) {
  for (const ReservedOption& reserved : kReservedInBatch) {
    if (!SrunOption(word).means(reserved)) continue;
    throw UsageError(
        formatted("'{}' cannot be given with --{}: {}", visible(word), batchOption, reserved.why));
  }
}

void refuseReserved(const std::string& word) {
  const SrunOption option(word);
  for (const ReservedOption& reserved : kReserved) {
    if (!option.means(reserved)) continue;
    const bool isCount = reserved.letter == 'n' || reserved.letter == 'N';
    if (isCount && (option.value == "1" || option.takesNextWord)) return;
    throw UsageError(formatted("'{}' cannot be given to srun: {}", visible(word), reserved.why));
  }
}

}  // namespace

void addSlurmArgument(std::vector<std::string>& options, const std::string& word) {
  if (word.starts_with('-') && word != "-" && word != "--") {
    options.push_back(word);
  } else if (!word.empty() && !options.empty() && SrunOption(options.back()).takesNextWord) {
    // Left apart, it would be srun's program if the option turned out to take no value.
    options.back() += (options.back().starts_with("--") ? "=" : "") + word;
  } else {
    throw UsageError(
        formatted("'{}' is not an option of srun, such as --partition=gpu", visible(word)));
  }
  refuseReserved(options.back());
}

void checkSlurmRecipe(const Recipe& recipe) {
  for (const std::string& word : recipe.slurmArguments) {
    // As the start of their names, --mem is among them.
    if (recipe.memory && isAmong(word, kMemoryOfItem)) {
      throw UsageError(formatted(
          "--memory cannot go with --slurm-arg {}: both set the job's memory", visible(word)));
    }
    if (recipe.batch) refuseReservedInBatch(word, recipe.batchOption());
  }
  for (const std::string& entry : recipe.env) {
    if (entry.starts_with("SLURM_CONF=")) {
      throw UsageError(
          "--env cannot choose the cluster, since bg must find the job again. Export "
          "SLURM_CONF instead");
    }
  }
}

std::vector<std::string> jobOptions(const Recipe& recipe) {
  std::vector<std::string> options = recipe.slurmArguments;
  if (recipe.memory) options.push_back(formatted("--mem={}M", megabytesOf(*recipe.memory)));
  return options;
}

std::vector<std::string> allocationOptions(const Recipe& recipe) {
  std::vector<std::string> options = recipe.slurmArguments;
  std::erase_if(options, [](const std::string& word) { return isAmong(word, kOnlyForSteps); });
  if (const auto cores = optionForWholeCores(recipe)) options.push_back(*cores);
  // Here --mem would be for each node, however many items that takes.
  if (recipe.memory) {
    options.push_back(
        formatted("--mem-per-cpu={}M", megabytesOf(*recipe.memory, cpusOfItem(recipe))));
  }
  return options;
}

std::vector<std::string> stepOptions(const Recipe& recipe) {
  std::vector<std::string> options;
  if (const auto cores = optionForWholeCores(recipe); cores && isAmong(*cores, kOtherNeedsOfItem))
    options.push_back(*cores);
  bool hasMemory = false;
  for (const std::string& word : recipe.slurmArguments) {
    const bool isMemory = isAmong(word, kMemoryOfItem);
    hasMemory |= isMemory;
    if (isMemory || isAmong(word, kOtherNeedsOfItem) || isAmong(word, kOnlyForSteps)) {
      options.push_back(word);
    }
  }
  if (recipe.memory) {
    options.push_back(formatted("--mem={}M", megabytesOf(*recipe.memory)));
  } else if (!hasMemory) {
    // Or one step could take all of the job's memory on its node, and keep the others waiting.
    options.emplace_back("--mem=0");
  }
  return options;
}

}  // namespace bg
