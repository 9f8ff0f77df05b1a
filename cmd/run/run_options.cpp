#include "cmd/run/run_options.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <filesystem>

#include "cmd/cli/task_operands.hpp"
#include "cmd/cli/values.hpp"
#include "cmd/run/cautions.hpp"
#include "cmd/run/redirected_input.hpp"
#include "cmd/run/service_options.hpp"
#include "cmd/run/terminal_options.hpp"
#include "runtime/control/rerun.hpp"
#include "runtime/launch/item_sources.hpp"
#include "runtime/lookup/lookup.hpp"
#include "runtime/lookup/owner.hpp"
#include "runtime/slurm/arguments.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/tables/task_writes.hpp"

namespace bg {
namespace {

bool meansNoLimit(std::string_view text) {
  const std::string word = lowerCase(trimmed(text));
  return word == "none" || word == "unlimited";
}

/// Such a path means something only in this process, so its content must be read now.
bool namesOwnDescriptor(std::string_view path) {
  return path == "/dev/stdin" || path.starts_with("/dev/fd/") || path.starts_with("/proc/self/");
}

}  // namespace

RunOptions::RunOptions(CommandLine& line, Use use) : line_(line), use_(use) {
  declareCommandOptions();
  declareTerminalOptions(line, recipe_);
  declareLimitOptions();
  declareDeliveryOptions();
  declareWorkflowOptions();
  batch_.emplace(line, request_, use == Use::Launch);
  declareSlotOptions();
  declareServiceOptions(line, recipe_);
  declareSlurmOptions();
}

void RunOptions::declareCommandOptions() {
  line_.option("-c, --command SCRIPT", "Run SCRIPT with /bin/sh -c.", script_);
  line_.option("--shell PATH", "Run the -c script with this shell.", shell_);
  line_.option("-n, --name NAME", "Name the task. Default: the start of the command.",
               recipe_.name);
  line_.option("--description TEXT", "Describe the task.", recipe_.description);
  line_.option("-C, --cwd DIR", "Run in this directory.", directory_);
  line_.add(
      "-e, --env KEY=VALUE", "Set a variable. Unlike the rest of the environment, it is stored.",
      [this](const std::string& entry) {
        if (entry.find('=') == std::string::npos || entry.starts_with('=')) {
          throw UsageError(formatted("'{}' is not KEY=VALUE", visible(entry)));
        }
        const std::string key = entry.substr(0, entry.find('=') + 1);
        std::erase_if(recipe_.env, [&](const std::string& old) { return old.starts_with(key); });
        recipe_.env.push_back(entry);
      });
  line_.option("--stdin FILE", "Give the task this input. With -, ours is read to its end first.",
               input_);
  line_.flag("--pty", "Give it a terminal for output, so that it does not buffer.", recipe_.pty);
  line_.flag("--split", "Keep stdout and stderr apart, for bg-logs --stdout and --stderr.",
             recipe_.split);
  line_.flag("--timestamps", "Record when each line came, for bg-logs --timestamps and --since.",
             recipe_.timestamps);
  line_.option("--owner OWNER",
               "Who is notified. Default: $BG_OWNER, the agent's conversation, or 'default'.",
               recipe_.owner, parseName);
  line_.flag("--agent", "Mark the task as an agent (isAgent).", recipe_.agent);
}

void RunOptions::declareLimitOptions() {
  line_.add("-t, --timeout DUR", "Stop each attempt after this long. 0 or none: never.",
            [this](const std::string& text) {
              const Millis timeout = meansNoLimit(text) ? 0ms : parseDuration(text);
              recipe_.timeout = timeout > 0ms ? std::optional(timeout) : std::nullopt;
            });
  line_.option("--grace DUR", "Time between TERM and KILL. Default: 3s.", recipe_.grace,
               parseDuration);
  line_.add("--max-output SIZE",
            "Fail the task past this much output. none: no limit. Default: 1 GiB, rotating.",
            [this](const std::string& text) {
              recipe_.limitOutput = !meansNoLimit(text);
              if (!recipe_.limitOutput) return;
              // Rotation is the default only with the default size. The first release's recipes
              // show only by another size that it was asked for.
              recipe_.rotate = recipe_.rotateAsked ||
                               (recipe_.rotate && recipe_.maxOutput != Recipe::kDefaultMaxOutput);
              recipe_.maxOutput = parseSize(text);
              if (recipe_.maxOutput == 0)
                throw UsageError("0 leaves no room. For no limit, use none");
            });
  line_.add("--rotate", "At the limit, drop the oldest output and go on.",
            [this](const std::string&) { recipe_.rotate = recipe_.rotateAsked = true; });
}

void RunOptions::declareDeliveryOptions() {
  line_.flag("--notify", "Leave a notification at the end (the default).", recipe_.notify);
  line_.flag("--no-notify", "Leave none.", recipe_.notify, false);
  line_.flag("--trigger", "Let the notification wake its owner (the default).", recipe_.trigger);
  line_.flag("--no-trigger", "Let it wait for the owner's next look.", recipe_.trigger, false);
  line_.option("--on-complete SCRIPT",
               "Deliver the notification to SCRIPT, as XML on stdin. Default: $BG_ON_COMPLETE.",
               recipe_.onComplete);
  line_.option("--on-failure SCRIPT",
               "The same for a task that has failed, in place of that script.", recipe_.onFailure);
  line_.flag("--persist", "Let the task outlive bg-kill --shutdown.", recipe_.persist);
  line_.flag("--durable",
             "Let it outlive a restart, for bg-resume. Its environment is stored until it ends.",
             recipe_.durable);
}

void RunOptions::declareWorkflowOptions() {
  line_.option("-q, --queue QUEUE", "Take a turn in this queue.", recipe_.queue, parseName);
  line_.option("-j, --jobs N",
               "Let the queue run N tasks at a time; a new queue runs 1. With --each, N items; the "
               "default is one for each CPU.",
               request_.jobs,
               [](std::string_view text) { return parseInteger(text, 1, kMaxRunningTasks); });
  line_.option("--priority N", "Go before tasks of lower priority in the queue. Default: 0.",
               recipe_.priority,
               [](std::string_view text) { return parseInteger(text, INT32_MIN); });
  line_.add("--after ID", "Start only when this task has completed. Repeatable.",
            [this](const std::string& text) { after_.push_back(text); });
  line_.add("--after-end ID", "Start only when this task has ended, however. Repeatable.",
            [this](const std::string& text) { afterEnd_.push_back(text); });
  line_.add("--after-ready ID", "Start only when this task is ready. Repeatable.",
            [this](const std::string& text) { afterReady_.push_back(text); });
  line_.flag("--hold", "Wait until bg-edit --release, and hold up nobody.", request_.held);
  line_.add("--delay DUR", "Start no sooner than this.", [this](const std::string& text) {
    recipe_.delay = parseDuration(text);
    recipe_.at.reset();
  });
  line_.add("--at TIME", "Start no sooner than 23:30, 'tomorrow 9:00' or a date, by the clock.",
            [this](const std::string& text) {
              recipe_.at = parseComingTime(text);
              recipe_.delay = 0ms;
            });
  line_.option(
      "--retries N", "Try again up to N times after a failure or a timeout.", recipe_.retries,
      [](std::string_view text) { return static_cast<int>(parseInteger(text, 0, 1'000'000)); });
  line_.option("--retry-delay DUR", "Pause between attempts.", recipe_.retryDelay, parseDuration);
  line_.add("--key KEY", "If a task with this key is running, print its ID and start nothing.",
            [this](const std::string& key) {
              if (trimmed(key).empty()) throw UsageError("the key is empty");
              recipe_.key = trimmed(key);
            });
  if (use_ == Use::Launch) {
    line_.option(
        "--rerun ID",
        "Run that task's command again, with its directory and options. Options given here "
        "replace its own.",
        rerun_);
  }
  line_.add("--no-after",
            use_ == Use::Edit ? "Drop the task's dependencies."
                              : "With --rerun, drop that task's dependencies.",
            [this](const std::string&) {
              recipe_.after.clear();
              recipe_.afterEnd.clear();
              recipe_.afterReady.clear();
            });
}

void RunOptions::declareSlotOptions() {
  line_.option("--slots LIST",
               "Name the queue's slots, or with --each the items', as in 0,1,2,3. What runs has "
               "its own in $BG_SLOT.",
               recipe_.slots, parseSlots);
  line_.option("--slot-env VAR", "Put the slot in this variable too.", recipe_.slotVariable,
               parseVariableName);
  line_.option("--weight N", "Take N slots at once.", recipe_.weight,
               [](std::string_view text) { return parseInteger(text, 1, kMaxRunningTasks); });
}

void RunOptions::declareSlurmOptions() {
  line_.flag("--slurm", "Run the command as a Slurm job, through srun.", recipe_.slurm);
  line_.add("--slurm-arg ARG", "Give srun this option, such as --partition=gpu. Repeatable.",
            [this](const std::string& word) { addSlurmArgument(recipe_.slurmArguments, word); });
}

const LaunchRequest& RunOptions::parse() {
  recipe_.argv = commandOf(line_.parse());
  if (recipe_.argv.empty() && !rerun_) throw UsageError("Background command is empty");
  const Home home = Home::locate();
  if (rerun_) {
    startFromEarlierTask(home);
  } else if (!directory_) {
    recipe_.cwd = currentDirectory();
  }
  request_.owner = currentOwner(recipe_.owner);
  completeRequest(home, request_.owner, !rerun_);
  takeRedirectedInput(home);
  if (rerun_) {
    Database database(home);
    checkRerun(database, request_);
  }
  warnOfSurprises(recipe_);
  return request_;
}

TaskEdit RunOptions::edit(Database& database, const std::string& id,
                          const std::vector<std::string>& program) {
  // The revision is read before the recipe, so that an edit in between is noticed.
  const Task task = settleAndLoad(database, id);
  const Recipe stored = findRecipe(database, id).value_or(Recipe{});
  applyOver({.recipe = stored, .held = task.held});
  const bool namesOwner = line_.given("owner");
  request_.owner = namesOwner ? recipe_.owner.value() : task.owner;
  if (request_.owner == task.owner) recipe_.owner = stored.owner;
  if (script_ || !program.empty()) {
    recipe_.argv = commandOf(program);
    recipe_.itemIsParameter = false;
    warnOfSurprises({.argv = recipe_.argv, .maxOutput = 0});
  } else if (shell_) {
    throw UsageError("--shell needs a script. Add -c SCRIPT");
  }
  completeRequest(database.home(), namesOwner ? request_.owner : currentOwner(std::nullopt),
                  !program.empty());
  return {.id = id,
          .request = request_,
          .revision = task.revision,
          .restartsDelay = line_.given("delay") || line_.given("at"),
          .setsPriority = line_.given("priority")};
}

/// `caller` is the owner whose newest task "last" is.
void RunOptions::completeRequest(const Home& home, const std::string& caller, bool commandIsNew) {
  batch_->apply(script_, commandIsNew);
  line_.refuseTogether({"delay", "at"});
  if (!recipe_.onFailure.value_or("").empty() && !(recipe_.notify && recipe_.trigger)) {
    throw UsageError(
        "--on-failure delivers the notification, so it cannot go with --no-notify or --no-trigger");
  }
  for (const std::string_view name : {"jobs", "priority", "slots", "slot-env", "weight"}) {
    if (line_.given(name) && !recipe_.queue && (!recipe_.batch || name == "priority")) {
      throw UsageError(formatted("--{} needs a queue. Add --queue NAME", name));
    }
  }
  if (!recipe_.batch) {
    // They are the queue's, like --jobs, and so no rerun sets them again.
    if (!recipe_.slots.empty()) request_.slots = std::exchange(recipe_.slots, {});
    request_.slotVariable = std::exchange(recipe_.slotVariable, std::nullopt);
  }
  checkSlurmRecipe(recipe_);
  checkTerminalOptions(recipe_, input_.has_value());
  takeDependencies(home, caller);
  takeDirectory();
  takeInput(home);
}

std::vector<std::string> RunOptions::commandOf(std::vector<std::string> operands) const {
  line_.refuseTogether({"command", "rerun"});
  if ((script_ || rerun_) && !operands.empty()) {
    throw UsageError(
        formatted("Unexpected argument '{}' after {}", visible(operands.front()),
                  script_ ? "-c SCRIPT. Put the whole script in quotes" : "--rerun ID"));
  }
  if (shell_ && !script_) throw UsageError("--shell needs a script. Add -c SCRIPT");
  if (script_ && !trimmed(*script_).empty()) return {shell_.value_or("/bin/sh"), "-c", *script_};
  return operands;
}

void RunOptions::applyOver(LaunchRequest request) {
  request_ = std::move(request);
  after_.clear();
  afterEnd_.clear();
  afterReady_.clear();
  line_.applyOptions();
}

void RunOptions::startFromEarlierTask(const Home& home) {
  Database database(home);
  const std::string id = resolveId(database, *rerun_, currentOwner(recipe_.owner), Intent::Change);
  applyOver(rerunRequest(database, id));
  if (directory_) request_.origin.reset();
}

void RunOptions::takeDependencies(const Home& home, const std::string& caller) {
  if (after_.empty() && afterEnd_.empty() && afterReady_.empty()) return;
  Database database(home);
  if (!after_.empty()) recipe_.after = resolveIds(database, after_, caller, Intent::Wait);
  if (!afterReady_.empty())
    recipe_.afterReady = resolveIds(database, afterReady_, caller, Intent::Wait);
  if (!afterEnd_.empty()) recipe_.afterEnd = resolveIds(database, afterEnd_, caller, Intent::Wait);
}

void RunOptions::takeDirectory() {
  if (!directory_) return;
  if (directory_->empty()) throw UsageError("--cwd: the directory is empty");
  const std::optional<std::string> real = tryRealPath(*directory_ + '/');
  // An earlier task may be the one that makes it.
  if (!real && !(errno == ENOENT && request_.mayWait())) {
    throw SystemError("enter the directory", visible(*directory_));
  }
  // As it was written, so that a link such as app/current is followed anew each time. After a link,
  // ".." cannot be taken out by its spelling alone.
  const std::string written = absolutePath(*directory_);
  const std::string tidy = absolutePath(std::filesystem::path(written).lexically_normal());
  recipe_.cwd = !real ? written : isSameFile(tidy, *real) ? tidy : *real;
}

void RunOptions::takeInput(const Home& home) {
  if (!input_) return;
  if (*input_ == "-" && batch_->readsOurInput()) {
    throw UsageError("--each - and --stdin - cannot both read standard input");
  }
  if (*input_ == "-" || namesOwnDescriptor(*input_)) {
    if (!inputCopy_) {
      const Fd file = *input_ == "-" ? Fd() : openFile(*input_, O_RDONLY);
      inputCopy_.emplace(home, file ? file.get() : STDIN_FILENO, file ? *input_ : "standard input");
    }
    request_.storedInput = inputCopy_->path();
    recipe_.input = Recipe::kStoredInput;
    return;
  }
  if (input_->empty()) throw UsageError("--stdin: the file name is empty");
  struct stat facts {};
  if (access(input_->c_str(), R_OK) != 0 && !(errno == ENOENT && request_.mayWait())) {
    throw SystemError("open the input", visible(*input_));
  }
  if (stat(input_->c_str(), &facts) == 0 && S_ISDIR(facts.st_mode)) {
    throw SystemError("open the input", visible(*input_), EISDIR);
  }
  recipe_.input = absolutePath(*input_);
}

void RunOptions::takeRedirectedInput(const Home& home) {
  // A rerun that has an input repeats it, since a hook's or a remote shell's is not meant to
  // replace that.
  const bool hasInput = recipe_.input && recipe_.input != Recipe::kPipedInput;
  if (hasInput || recipe_.batch || recipe_.interactive) return;
  const std::optional<RedirectedInput> input = findRedirectedInput();
  if (!input) return;
  if (input->isPipe || input->path) {
    recipe_.input = input->path.value_or(Recipe::kPipedInput);
    request_.redirectedInput = STDIN_FILENO;
  } else {
    recipe_.input = Recipe::kStoredInput;
    request_.storedInput = inputCopy_.emplace(home, STDIN_FILENO, "standard input").path();
  }
}

}  // namespace bg
