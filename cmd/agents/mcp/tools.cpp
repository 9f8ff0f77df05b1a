#include "cmd/agents/mcp/tools.hpp"

#include "cmd/agents/mcp/logs_tool.hpp"
#include "cmd/agents/mcp/run_tool.hpp"
#include "cmd/views/task_text.hpp"
#include "runtime/control/stop.hpp"
#include "runtime/delivery/message.hpp"
#include "runtime/delivery/result.hpp"
#include "runtime/lookup/lineage.hpp"
#include "runtime/lookup/listing.hpp"
#include "runtime/reading/selected_output.hpp"
#include "runtime/terminal/client.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg::mcp {
namespace {

constexpr int64_t kInlineResultBytes = int64_t{48} * 1024;

void status(const ToolCall& call) {
  Database database(Home::locate());
  const std::vector<Task> tasks = call.arguments.text("taskId")
                                      ? std::vector{call.namedTask(database)}
                                      : currentTasks(database, call.context.owner);
  Json snapshots = Json::array();
  std::vector<std::string> lines;
  for (const Task& task : tasks) {
    snapshots.push_back(snapshotOf(task));
    lines.push_back(statusLine(database, task));
  }
  call.reply(lines.empty() ? "No background tasks." : joined(lines, "\n"),
             {{"tasks", std::move(snapshots)}});
}

void send(const ToolCall& call) {
  const std::optional<std::string> text = call.arguments.text("text");
  const auto keys = call.arguments.texts("keys");
  const bool endsInput = call.arguments.flag("eof", false);
  if (!text && keys.empty() && !endsInput) throw UsageError("Give text, keys or eof");
  Database database(Home::locate());
  const Task task = call.namedTask(database, Intent::Change);
  Sender sender(database, task.id, kSendPatience);
  sender.checkKeys(keys);
  if (text && keys.empty() && !(text->empty() && endsInput)) sender.sendLine(*text);
  if (text && !keys.empty()) sender.send(*text);
  for (const std::string& key : keys) sender.press(key);
  if (endsInput) sender.endInput();
  call.replyAbout(task, formatted("Sent to {}.", task.id));
}

void kill(const ToolCall& call) {
  Database database(Home::locate());
  Task task = call.namedTask(database, Intent::Change);
  const bool wasRunning = task.running();
  if (wasRunning) task = stopTasks(database, {task.id}, {}).front();
  if (!wasRunning || task.status() != Status::Killed) {
    throw Error(notRunningText(task));
  }
  call.replyAbout(task, outcomeLine(task));
}

void result(const ToolCall& call) {
  Database database(Home::locate());
  const Task task = call.namedTask(database);
  if (task.running()) {
    return call.replyAbout(
        task, formatted("Not ready: {}. Use bg_wait to wait.", statusLine(database, task)),
        {{"ready", false}});
  }
  retrieveResult(database, task, [&](const std::string& content, bool first) {
    Json structured = resultJson(database.home(), task, content, first,
                                 call.brief ? kBriefBytes : kInlineResultBytes);
    structured["ready"] = true;
    if (!structured.contains("path")) return call.reply(content, structured);
    call.reply(formatted("The result has {} bytes. Read it from {}", content.size(),
                         structured["path"].get<std::string>()),
               structured);
  });
}

void wait(const ToolCall& call) {
  const std::optional<Millis> timeout = call.arguments.duration("timeoutSeconds");
  Database database(Home::locate());
  const std::string id = call.namedTask(database, Intent::Wait).id;
  Wait wait(database, {id}, call.context.owner);
  wait.revive();
  call.block(database, wait, id, timeout);
  const Task task = wait.task(id);
  if (task.running()) {
    const std::string line = statusLine(database, task);
    return call.replyAbout(task,
                           call.brief
                               ? "Still running; call bg_wait again to go on waiting. " + line
                               : "The wait timed out, and " + line,
                           {{"timedOut", true}});
  }
  call.replyAbout(task,
                  call.context.plain ? outcomeWithOutput(database, task) : notificationXml(task),
                  {{"timedOut", false}});
  wait.collect({id});
}

std::vector<Tool> makeTools() {
  using enum Parameter::Type;
  using enum Tool::Effect;
  const Parameter taskId{"taskId", String, "A task's ID, name, or 'last'.", true};
  return {runTool(),
          {"bg_status",
           Looks,
           "Look once at a task, or at your running and recent tasks. Never a way to wait: use "
           "bg_wait. A notification needs no confirming.",
           {{"taskId", String, taskId.description}},
           status},
          logsTool(),
          {"bg_send",
           Acts,
           "Type into an interactive task.",
           {taskId,
            {"text", String, "Enter follows, unless keys do.", false, true},
            {"keys", Strings, "Such as C-c, Up, Escape, q."},
            {"eof", Boolean, "Then end its input."}},
           send},
          {"bg_kill", Acts, "Stop a running task and all of its processes.", {taskId}, kill},
          {"bg_result",
           Looks,
           "Fetch what a completed task wrote to the file $BG_RESULT_FILE. Never waits. A large "
           "result comes as a file's path.",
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

Json describeTools(bool brief) {
  Json list = Json::array();
  for (const Tool& tool : tools()) {
    Json schema = inputSchema(tool.parameters);
    // Gemini CLI checks a call against this after the plugin's hook has added its context.
    if (brief) schema.erase("additionalProperties");
    list.push_back({{"name", tool.name},
                    {"description", tool.description},
                    {"inputSchema", std::move(schema)},
                    {"annotations", {{"readOnlyHint", tool.effect != Tool::Effect::Acts}}}});
  }
  return list;
}

}  // namespace bg::mcp
