#include "cmd/agents/mcp/tools.hpp"

#include "cmd/agents/mcp/logs_tool.hpp"
#include "cmd/agents/mcp/run_tool.hpp"
#include "cmd/agents/mcp/send_tool.hpp"
#include "cmd/agents/mcp/status_tool.hpp"
#include "cmd/agents/mcp/up_tool.hpp"
#include "cmd/agents/mcp/wait_tool.hpp"
#include "cmd/views/task_text.hpp"
#include "runtime/control/stop.hpp"
#include "runtime/delivery/result.hpp"
#include "runtime/lookup/lineage.hpp"
#include "runtime/lookup/schedule_runs.hpp"

namespace bg::mcp {
namespace {

constexpr int64_t kInlineResultBytes = int64_t{48} * 1024;

void kill(const ToolCall& call) {
  Database database(Home::locate());
  Task task = call.namedTask(database, Intent::Change);
  const bool wasRunning = task.running() || presentRun(database, task.id) != task.id;
  // The reply is the notification, so that is claimed before there is one.
  Wait wait(database, {task.id}, call.collector());
  wait.claimAlerts();
  if (wasRunning) task = stopTasks(database, {task.id}, {}).front();
  if (!wasRunning || (task.status() != Status::Killed && !task.every)) {
    throw Error(notRunningText(task));
  }
  call.takeAlerts(wait);
  call.replyAbout(task, outcomeLine(task));
  wait.collect({task.id});
}

void result(const ToolCall& call) {
  Database database(Home::locate());
  const Task task = call.namedTask(database);
  std::optional<Item> item;
  bool pending = task.running();
  if (const std::optional<int64_t> number = call.arguments.positive("item", kMostItems)) {
    const BatchLine batches = batchesOf(database, task, true);
    item = requireItem(database, batches, *number);
    pending = !item->ended() && batches.running;
  }
  if (pending) {
    const std::string state =
        item ? formatted("item {} of {} is {}", item->number, item->batch, item->statusName())
             : statusLine(database, task);
    return call.replyAbout(task, formatted("Not ready: {}. Use bg_wait to wait.", state),
                           {{"ready", false}});
  }
  const auto handOver = [&](const std::string& content, bool first) {
    Json structured = resultJson(database.home(), task, item, content, first,
                                 call.brief ? kBriefBytes : kInlineResultBytes);
    structured["ready"] = true;
    if (!structured.contains("path")) return call.reply(content, structured);
    call.reply(formatted("The result has {} bytes. Read it from {}", content.size(),
                         structured["path"].get<std::string>()),
               structured);
  };
  if (item) return retrieveResult(database, *item, handOver);
  retrieveResult(database, task, handOver);
}

std::vector<Tool> makeTools() {
  using enum Tool::Effect;
  const Parameter taskId{"taskId", Parameter::Type::String, kTaskIdHelp, true};
  return {runTool(),
          statusTool(),
          logsTool(),
          sendTool(),
          {"bg_kill", Acts, "Stop a running task and all of its processes.", {taskId}, kill},
          {"bg_result",
           Looks,
           "Fetch what a completed task wrote to the file $BG_RESULT_FILE. Never waits. A large "
           "result comes as a file's path.",
           {taskId, {"item", Parameter::Type::Number, "Of a batch."}},
           result},
          waitTool(),
          upTool()};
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
