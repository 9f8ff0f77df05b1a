#include "cmd/agents/mcp/run_tool.hpp"

#include <unistd.h>

#include <filesystem>

#include "cmd/agents/hook/conversation.hpp"
#include "cmd/run/request_builder.hpp"
#include "cmd/views/task_text.hpp"
#include "runtime/launch/launch.hpp"
#include "runtime/lookup/lookup.hpp"
#include "runtime/process/environment.hpp"
#include "runtime/sweep/item_command_check.hpp"
#include "runtime/sweep/sweep.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/model/task_options.hpp"

namespace bg::mcp {
namespace {

std::string shellPath() {
  return findOnPath("bash", environmentValue("PATH") + ":/bin").value_or("/bin/sh");
}

/// Where the task runs. `remark` says so if that is not where the agent will think.
std::string directoryOf(const ToolCall& call, std::string& remark) {
  std::string directory = call.directory();
  if (std::error_code ignored; std::filesystem::is_directory(directory, ignored)) return directory;
  // Not the parent or the home, where a command meant for the lost folder could do harm.
  remark = "\nThe working directory no longer exists, so it ran in /. Give cwd.";
  return "/";
}

std::string_view completionText(const Home& home, const Task& task, const CallContext& context) {
  if (!task.notify) return "There will be no notification. Call bg_wait when you need the outcome.";
  if (task.trigger && context.wakes.value_or(Conversation(home, task.owner).hasBell())) {
    return "A notification will wake you when it ends. Do other work, or end your turn; do not "
           "poll.";
  }
  return "Nothing will wake you when it ends. Call bg_wait when you need the outcome; do not poll.";
}

Parameter::Type typeOf(const TaskOption& option) {
  using enum TaskOption::Syntax;
  if (option.repeats()) return Parameter::Type::Strings;
  if (option.syntax == Flag) return Parameter::Type::Boolean;
  const bool isNumber = option.syntax == Integer || option.syntax == Jobs ||
                        option.syntax == Duration || option.syntax == TimeLimit;
  return isNumber ? Parameter::Type::Number : Parameter::Type::String;
}

LaunchRequest requestOf(const ToolCall& call, std::string& remark) {
  const Arguments& arguments = call.arguments;
  const std::string command = arguments.text("command").value_or("");
  if (trimmed(command).empty()) throw UsageError("Background command is empty");
  // An empty script, or the user's $BG_ON_COMPLETE would take the notification.
  LaunchRequest request{.recipe = {.argv = {shellPath(), "-c", command},
                                   .hidesScript = true,
                                   .cwd = directoryOf(call, remark),
                                   .onComplete = ""},
                        .owner = call.context.owner,
                        .origin = Origin::of(call.context.directory)};
  const std::vector<std::string> items = arguments.texts("each");
  if (!items.empty() || !arguments.filledTexts("grid").empty()) {
    checkItemScript(command);
    request.recipe.batch = request.recipe.itemIsParameter = true;
    request.recipe.gridsOnly = items.empty();
  } else if (arguments.wasEmpty("each") && command.find("\"$1") != std::string::npos) {
    throw UsageError("The argument each is empty, so nothing would stand for \"$1\"");
  }

  GivenOptions given;
  for (const TaskOption& option : taskOptions()) {
    // One command is within any number of jobs.
    if (option.agentName == nullptr || (option.name() == "jobs" && !request.recipe.batch)) continue;
    for (std::string& text : arguments.filledTexts(option.agentName)) {
      if (std::holds_alternative<Until>(option.member)) {
        // Here, since the builder would look from the server's directory.
        Database database(Home::locate());
        text = call.meantId(database, text, Intent::Wait);
      }
      given.add(option, std::move(text), formatted("The argument {}", option.agentName));
    }
  }
  request = RequestBuilder(given).over(std::move(request), {}, call.context.owner);
  Recipe& recipe = request.recipe;
  if (!items.empty()) request.items = sweepItems(recipe, items);
  recipe.pty = recipe.interactive;
  // Such tasks seldom end, so nothing else would tell an agent who has asked to be woken.
  if (recipe.notify && recipe.trigger) {
    recipe.alertRestart = recipe.restart != Restart::Never;
    if (recipe.interactive && !recipe.alertSilence) recipe.alertSilence = 60s;
  }
  return request;
}

void run(const ToolCall& call) {
  const Home home = Home::locate();
  call.adoptEnvironment();
  const std::optional<Millis> patience = call.arguments.duration("waitSeconds");
  std::string remark;
  LaunchRequest request = requestOf(call, remark);
  request.awaited = patience.has_value();
  const Recipe& recipe = request.recipe;
  Launch launch = launchTask(home, request);
  launch.supervisor.close();
  Database& database = *launch.database;
  if (!launch.replaced.empty())
    remark += formatted("\nIt replaces {}.", joined(launch.replaced, ", "));
  if (launch.endedAtOnce)
    throw Error(statusLine(database, settleAndLoad(database, launch.id)) + remark);
  Wait wait(database, patience ? TaskIds{launch.id} : TaskIds{}, call.collector(),
            std::move(launch.claims));
  if (patience) {
    const auto untilReady = [&](const Watcher::Events&) {
      const Task current = wait.task(launch.id);
      return current.ready() || current.awaitsChange ? Goal::kReached : kNever;
    };
    call.block(database, wait, {call.deadlineAfter(patience), untilReady});
  }
  const Task task = wait.task(launch.id);
  if (patience && !task.running()) {
    call.replyAbout(task, outcomeWithOutput(database, task) + remark);
    return wait.collect({task.id});
  }
  if (task.phase == Phase::Waiting)
    remark += formatted("\nIt waits: {}.", detailText(database, task));
  if (patience && recipe.tellsReadiness())
    remark += task.ready() ? "\nIt is ready." : "\nIt is not ready yet.";
  if (patience && !task.ready() && call.alerts.empty()) remark += signsOfLife(database, task);
  call.replyAbout(task,
                  formatted("Started task {} \"{}\". Output: {}\n{}{}", task.id, visible(task.name),
                            task.outputPath, completionText(home, task, call.context), remark));
}

}  // namespace

Tool runTool() {
  using enum Parameter::Type;
  std::vector<Parameter> parameters{
      {"command", String, formatted("Shell text, run by {} -c.", shellPath()), true},
      {"cwd", String, "Where to run it. Default: your working directory."},
      {"waitSeconds", Number,
       "If it ends within this long, reply with its outcome and the end of its output."},
      {"each", Strings, "Run the command for each of these, given as \"$1\", as one batch task.",
       false, false, true}};
  for (const TaskOption& option : taskOptions()) {
    if (option.agentName == nullptr) continue;
    parameters.push_back({option.agentName, typeOf(option), std::string(option.agentHelp)});
  }
  return {
      "bg_run", Tool::Effect::Acts,
      "Start a shell command in the background, and return at once. Use it for anything slow. The "
      "receipt says how you will hear of the end. A notification needs no confirming.",
      std::move(parameters), run};
}

}  // namespace bg::mcp
