#include "cmd/mcp/tools.hpp"

#include <unistd.h>

#include "cmd/hook/conversation.hpp"
#include "cmd/views/task_text.hpp"
#include "runtime/control/launch.hpp"
#include "runtime/control/stop.hpp"
#include "runtime/delivery/message.hpp"
#include "runtime/delivery/result.hpp"
#include "runtime/process/environment.hpp"
#include "runtime/tasks/listing.hpp"
#include "runtime/tasks/lookup.hpp"
#include "runtime/wait/wait.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

// Some hosts show the model only the structured result, so each tool's text is also in there.

namespace bg::mcp {
namespace {

constexpr int64_t kInlineResultBytes = int64_t{48} * 1024;

// Clients give up on a call that is silent for a minute or so.
constexpr Millis kHeartbeat = 10s;

std::string shellPath() {
  return findOnPath("bash", environmentValue("PATH") + ":/bin").value_or("/bin/sh");
}

Task taskNamedIn(const Arguments& arguments, Database& database, const std::string& owner) {
  return lookUp(database, resolveId(database, arguments.text("taskId").value_or(""), owner));
}

std::string statusLine(Database& database, const Task& task) {
  if (!task.running()) return outcomeLine(task);
  const std::string detail = detailText(database, task);
  return formatted("{} \"{}\" is {}{}", task.id, visible(task.name), stateText(task),
                   detail.empty() ? "" : ": " + detail);
}

void replyAbout(Caller& caller, const Task& task, const std::string& message,
                const Json& more = Json::object()) {
  Json structured{{"task", snapshotOf(task)}, {"message", message}};
  structured.update(more);
  caller.reply(message, std::move(structured));
}

std::string_view completionText(const Home& home, const Task& task) {
  if (!task.notify) return "There will be no notification. Call bg_wait when you need the outcome.";
  if (task.trigger && Conversation(home, task.owner).hasBell()) {
    return "A notification will wake you when it ends. Do other work, or end your turn; do not "
           "poll.";
  }
  return "Nothing will wake you when it ends. Call bg_wait when you need the outcome; do not poll.";
}

void run(const Arguments& arguments, const std::string& owner, Caller& caller) {
  const std::string command = arguments.text("command").value_or("");
  if (trimmed(command).empty()) throw UsageError("Background command is empty");
  const Recipe recipe{.argv = {shellPath(), "-c", command},
                      .cwd = currentDirectory(),
                      .name = arguments.text("name"),
                      .description = arguments.text("description"),
                      .agent = arguments.flag("isAgent", false),
                      .timeout = arguments.duration("timeoutSeconds"),
                      .persist = arguments.flag("persist", false),
                      .notify = arguments.flag("notifyOnCompletion", true),
                      .trigger = arguments.flag("triggerOnCompletion", true),
                      .onComplete = ""};  // The user's $BG_ON_COMPLETE would take the notification.
  const Home home = Home::locate();
  const Launch launch = launchTask(home, {.recipe = recipe, .owner = owner});
  const Task task = lookUp(*launch.database, launch.id);
  if (launch.endedAtOnce) throw Error(statusLine(*launch.database, task));
  replyAbout(caller, task,
             formatted("Started task {} \"{}\". Output: {}\n{}", task.id, visible(task.name),
                       task.outputPath, completionText(home, task)));
}

void status(const Arguments& arguments, const std::string& owner, Caller& caller) {
  Database database(Home::locate());
  const std::vector<Task> tasks = arguments.text("taskId")
                                      ? std::vector{taskNamedIn(arguments, database, owner)}
                                      : currentTasks(database, owner);
  Json snapshots = Json::array();
  std::vector<std::string> lines;
  for (const Task& task : tasks) {
    snapshots.push_back(snapshotOf(task));
    lines.push_back(statusLine(database, task));
  }
  caller.reply(lines.empty() ? "No background tasks." : joined(lines, "\n"),
               {{"tasks", std::move(snapshots)}});
}

void logs(const Arguments& arguments, const std::string& owner, Caller& caller) {
  Database database(Home::locate());
  const Task task = taskNamedIn(arguments, database, owner);
  const Json excerpt = logsJson(database.home(), task,
                                {.maxBytes = arguments.count("maxBytes", 1, kDefaultJsonLogBytes),
                                 .offset = arguments.count("offset", 0, int64_t{1} << 53),
                                 .head = !arguments.flag("tail", true)});
  caller.reply(formatted("{}\n[{}; {} bytes{}; nextOffset {}]", excerpt["text"].get<std::string>(),
                         stateText(task), excerpt["bytesRead"].get<int64_t>(),
                         excerpt["truncated"] == true ? ", cut from " + task.outputPath : "",
                         excerpt["nextOffset"].get<int64_t>()),
               excerpt);
}

void kill(const Arguments& arguments, const std::string& owner, Caller& caller) {
  Database database(Home::locate());
  Task task = taskNamedIn(arguments, database, owner);
  const bool wasRunning = task.running();
  if (wasRunning) task = stopTasks(database, {task.id}, {}).front();
  if (!wasRunning || task.status() != Status::Killed) {
    throw Error(notRunningText(task));
  }
  replyAbout(caller, task, outcomeLine(task));
}

void result(const Arguments& arguments, const std::string& owner, Caller& caller) {
  Database database(Home::locate());
  const Task task = taskNamedIn(arguments, database, owner);
  if (task.running()) {
    return replyAbout(caller, task,
                      formatted("Not ready: {}. Use bg_wait to wait.", statusLine(database, task)),
                      {{"ready", false}});
  }
  retrieveResult(database, task, [&](const std::string& content, bool first) {
    Json structured = resultJson(database.home(), task, content, first, kInlineResultBytes);
    structured["ready"] = true;
    if (!structured.contains("path")) return caller.reply(content, structured);
    caller.reply(formatted("The result has {} bytes. Read it from {}", content.size(),
                           structured["path"].get<std::string>()),
                 structured);
  });
}

/// Blocks until the task ends or `deadline` passes. Sends progress when it changes, and as a
/// heartbeat.
void block(Database& database, Wait& wait, const std::string& id, Instant deadline,
           Caller& caller) {
  wait.watcher().watchInput(caller.cancellation());
  try {
    if (caller.wantsProgress()) wait.watcher().watchStore();
  } catch (const Error& error) {
    warn(formatted("{}. Progress will come late", error.what()));
  }
  std::string reported;
  Instant nextBeat = kNever;
  while (!wait.running().empty() && now() < deadline) {
    if (caller.wantsProgress()) {
      const std::string line = statusLine(database, wait.task(id));
      if (line != reported || now() >= nextBeat) {
        caller.reportProgress(reported = line);
        nextBeat = now() + kHeartbeat;
      }
    }
    if (wait.step(std::min(deadline, nextBeat)).input) throw Cancelled{};
  }
}

void wait(const Arguments& arguments, const std::string& owner, Caller& caller) {
  const std::optional<Millis> timeout = arguments.duration("timeoutSeconds");
  Database database(Home::locate());
  const std::string id = taskNamedIn(arguments, database, owner).id;
  Wait wait(database, {id}, owner);
  block(database, wait, id, timeout ? now() + *timeout : kNever, caller);
  const Task task = wait.task(id);
  replyAbout(caller, task,
             task.running() ? "The wait timed out, and " + statusLine(database, task)
                            : notificationXml(task),
             {{"timedOut", task.running()}});
  if (!task.running()) wait.collect({id});
}

std::vector<Tool> makeTools() {
  using enum Parameter::Type;
  using enum Tool::Effect;
  const Parameter taskId{"taskId", String, "A task's ID, a prefix of it, or 'last'.", true};
  return {
      {"bg_run",
       Acts,
       "Start a shell command in the background, and return at once. Use it for anything slow. The "
       "receipt says how you will hear of the end. A notification needs no confirming.",
       {{"command", String, formatted("Shell text, run by {} -c.", shellPath()), true},
        {"name", String, "A short name for lists. Default: the start of the command."},
        {"description", String, "What the task is for."},
        {"isAgent", Boolean, "Whether the command is itself an AI agent. Default: false."},
        {"timeoutSeconds", Number, "Fail the task after this long. Default: never."},
        {"notifyOnCompletion", Boolean, "Leave a notification at the end. Default: true."},
        {"triggerOnCompletion", Boolean,
         "Let the notification wake you, where that is set up. Default: true."},
        {"persist", Boolean, "Keep running when the conversation ends. Default: false."}},
       run},
      {"bg_status",
       Looks,
       "Look once at a task, or at your running and recent tasks. Never a way to wait: use "
       "bg_wait. A notification needs no confirming.",
       {{"taskId", String, taskId.description}},
       status},
      {"bg_logs",
       Looks,
       "Read part of a task's output, once. Never a way to wait: use bg_wait.",
       {taskId,
        {"maxBytes", Number, "At most this many bytes, from 1 to 51200, which is the default."},
        {"tail", Boolean, "Read the end rather than the start. Default: true."},
        {"offset", Number, "Read from this byte on, such as an earlier read's nextOffset."}},
       logs},
      {"bg_kill", Acts, "Stop a running task and all of its processes.", {taskId}, kill},
      {"bg_result",
       Looks,
       "Fetch what a completed task wrote to the file $BG_RESULT_FILE. Never waits. A result "
       "above 48 KiB comes as a file's path.",
       {taskId},
       result},
      {"bg_wait",
       Waits,
       "Block until a task ends, and return its outcome. Cancelling leaves the task running.",
       {taskId, {"timeoutSeconds", Number, "Stop waiting after this long. Default: never."}},
       wait}};
}

const std::vector<Tool>& tools() {
  static const std::vector<Tool> all = makeTools();
  return all;
}

}  // namespace

const Tool& findTool(const Json& name) {
  for (const Tool& tool : tools()) {
    if (name == Json(tool.name)) return tool;
  }
  throw ProtocolError(ErrorCode::InvalidParams, "Unknown tool: " + jsonText(name));
}

Json describeTools() {
  Json list = Json::array();
  for (const Tool& tool : tools()) {
    list.push_back({{"name", tool.name},
                    {"description", tool.description},
                    {"inputSchema", inputSchema(tool.parameters)},
                    {"annotations", {{"readOnlyHint", tool.effect != Tool::Effect::Acts}}}});
  }
  return list;
}

}  // namespace bg::mcp
