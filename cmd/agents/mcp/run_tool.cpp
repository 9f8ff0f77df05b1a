#include "cmd/agents/mcp/run_tool.hpp"

#include <unistd.h>

#include <filesystem>

#include "cmd/agents/hook/conversation.hpp"
#include "cmd/run/item_command_check.hpp"
#include "cmd/run/terminal_options.hpp"
#include "cmd/views/task_text.hpp"
#include "runtime/control/restart.hpp"
#include "runtime/launch/describe_task.hpp"
#include "runtime/launch/item_sources.hpp"
#include "runtime/launch/launch.hpp"
#include "runtime/lookup/lookup.hpp"
#include "runtime/process/environment.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/tables/task_writes.hpp"

namespace bg::mcp {
namespace {

std::string shellPath() {
  return findOnPath("bash", environmentValue("PATH") + ":/bin").value_or("/bin/sh");
}

/// The kernel takes no argument of 128 KiB, so a longer script goes in pieces that the shell joins.
std::vector<std::string> shellCommand(const std::string& script) {
  constexpr size_t kLongestArgument = size_t{128} * 1024 - 1;
  if (script.size() <= kLongestArgument) return {shellPath(), "-c", script};
  std::vector<std::string> argv{shellPath(), "-c", "", shellPath()};
  std::string pieces;
  for (size_t at = 0; at < script.size(); at += kLongestArgument) {
    pieces += formatted("${{{}}}", at / kLongestArgument + 1);
    argv.push_back(script.substr(at, kLongestArgument));
  }
  argv[2] = formatted("eval \"set --; {}\"", pieces);
  return argv;
}

/// Where the task runs. `remark` says so if that is not where the agent will think.
std::string directoryOf(const ToolCall& call, std::string& remark) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const std::string given = call.arguments.text("cwd").value_or("");
  if (given.empty()) {
    if (fs::is_directory(call.context.directory, ignored)) return call.context.directory;
    // Not the parent or the home, where a command meant for the lost folder could do harm.
    remark = "\nThe working directory no longer exists, so it ran in /. Give cwd.";
    return "/";
  }
  const bool fromHome = given == "~" || given.starts_with("~/");
  const fs::path path = fromHome ? fs::path(environmentValue("HOME") + given.substr(1))
                                 : fs::path(call.context.directory) / given;
  if (!fs::is_directory(path, ignored)) {
    throw UsageError(formatted("The cwd {} is not a directory", visible(path.string())));
  }
  return absolutePath(path.lexically_normal());
}

std::string_view completionText(const Home& home, const Task& task, const CallContext& context) {
  if (!task.notify) return "There will be no notification. Call bg_wait when you need the outcome.";
  if (task.trigger && context.wakes.value_or(Conversation(home, task.owner).hasBell())) {
    return "A notification will wake you when it ends. Do other work, or end your turn; do not "
           "poll.";
  }
  return "Nothing will wake you when it ends. Call bg_wait when you need the outcome; do not poll.";
}

Recipe recipeOf(const Arguments& arguments) {
  const std::string command = arguments.text("command").value_or("");
  if (trimmed(command).empty()) throw UsageError("Background command is empty");
  Recipe recipe{.argv = shellCommand(command),
                .name = arguments.text("name"),
                .description = arguments.text("description"),
                .agent = arguments.flag("isAgent", false),
                .timeout = arguments.duration("timeoutSeconds"),
                .persist = arguments.flag("persist", false),
                .notify = arguments.flag("notifyOnCompletion", true),
                .trigger = arguments.flag("triggerOnCompletion", true),
                .onComplete = ""};  // The user's $BG_ON_COMPLETE would take the notification.
  // Models fill in optional arguments with empty text.
  if (const auto line = arguments.text("ready"); line && !line->empty()) recipe.readyLine = line;
  if (const auto policy = arguments.text("restart"); policy && !policy->empty()) {
    recipe.restart = parseRestart(*policy);
  }
  recipe.interactive = recipe.pty = arguments.flag("interactive", false);
  if (!recipe.name && recipe.argv.size() > 3) recipe.name = defaultName(command);
  return recipe;
}

/// Makes the recipe a batch's if there are items, and returns them.
ItemSource takeItems(const Arguments& arguments, Recipe& recipe) {
  std::optional<std::vector<std::string>> items = arguments.texts("each");
  recipe.jobs = arguments.positive("jobs", kMaxRunningTasks);
  if (!items && recipe.jobs) throw UsageError("The argument jobs needs each");
  if (!items) return {};
  // It would complete, and the model would take a command that never ran for one that passed.
  if (items->empty())
    throw UsageError("The argument each is empty. Leave it out to run the command once");
  if (recipe.argv.size() > 3) throw UsageError("With each, the command must be under 128 KiB");
  checkItemScript(recipe.argv.back());
  recipe.batch = recipe.itemIsParameter = true;
  return itemsOfList(std::move(*items));
}

void run(const ToolCall& call) {
  const Home home = Home::locate();
  // A worker is a process of its own, so these reach only this task.
  for (const auto& [name, value] : call.context.environment) setenv(name.c_str(), value.c_str(), 1);
  const std::optional<Millis> patience = call.arguments.durationUnlessZero("waitSeconds");
  std::string remark;
  Recipe recipe = recipeOf(call.arguments);
  recipe.cwd = directoryOf(call, remark);
  const ItemSource items = takeItems(call.arguments, recipe);
  checkTerminalOptions(recipe, false);

  Launch launch = launchTask(home, {.recipe = recipe,
                                    .owner = call.context.owner,
                                    .origin = Origin::of(call.context.directory),
                                    .awaited = patience.has_value(),
                                    .items = items});
  launch.supervisor.close();
  Database& database = *launch.database;
  if (launch.endedAtOnce) throw Error(statusLine(database, settleAndLoad(database, launch.id)));
  if (patience) {
    Wait wait(database, {launch.id}, call.context.owner, std::move(launch.claims));
    call.block(database, wait, launch.id, patience, recipe.tellsReadiness());
    if (const Task task = wait.task(launch.id); !task.running()) {
      call.replyAbout(task, outcomeWithOutput(database, task) + remark);
      return wait.collect({task.id});
    }
  }
  const Task task = settleAndLoad(database, launch.id);
  if (patience && recipe.tellsReadiness())
    remark += task.ready() ? "\nIt is ready." : "\nIt is not ready yet.";
  call.replyAbout(task,
                  formatted("Started task {} \"{}\". Output: {}\n{}{}", task.id, visible(task.name),
                            task.outputPath, completionText(home, task, call.context), remark));
}

}  // namespace

Tool runTool() {
  using enum Parameter::Type;
  return {
      "bg_run",
      Tool::Effect::Acts,
      "Start a shell command in the background, and return at once. Use it for anything slow. The "
      "receipt says how you will hear of the end. A notification needs no confirming.",
      {{"command", String, formatted("Shell text, run by {} -c.", shellPath()), true},
       {"cwd", String, "Where to run it. Default: your working directory."},
       {"waitSeconds", Number,
        "If it ends within this long, reply with its outcome and the end of its output."},
       {"each", Strings, "Run the command for each of these, given as \"$1\", as one batch task."},
       {"jobs", Number, "With each, how many at a time. Default: the CPUs."},
       {"ready", String, "A regex. A matching line means it is ready, and ends waitSeconds."},
       {"restart", String, "on-failure or always: start it again when it ends."},
       {"interactive", Boolean, "Give it a terminal, for bg_send."},
       {"name", String, "A short name for lists. Default: the start of the command."},
       {"description", String, "What the task is for."},
       {"isAgent", Boolean, "Whether the command is itself an AI agent. Default: false."},
       {"timeoutSeconds", Number, "Fail the task after this long. Default: never."},
       {"notifyOnCompletion", Boolean, "Leave a notification at the end. Default: true."},
       {"triggerOnCompletion", Boolean,
        "Let the notification wake you, where that is set up. Default: true."},
       {"persist", Boolean, "Keep running when the conversation ends. Default: false."}},
      run};
}

}  // namespace bg::mcp
