#include "cmd/agents/mcp/logs_tool.hpp"

#include "cmd/views/task_text.hpp"
#include "runtime/delivery/message.hpp"
#include "runtime/lookup/lineage.hpp"
#include "runtime/reading/selected_output.hpp"
#include "runtime/terminal/client.hpp"

namespace bg::mcp {
namespace {

void logs(const ToolCall& call) {
  Database database(Home::locate());
  Task task = call.namedTask(database);
  OutputSelection selection{.item = call.arguments.positive("item", kMostItems)};
  // A resumed batch is read with the rest of its list, since an agent has no --joined.
  if (hasPartOfList(task) && !task.rerunAs) selection.joined = joinedBatches(database, task);
  countTruncation(database.home(), task);
  if (call.arguments.flag("screen", false)) {
    const std::string text = screenText(database, task);
    return call.reply(formatted("{}[{}; the screen]", text, stateText(task)),
                      {{"task", snapshotOf(task)}, {"text", text}});
  }
  ExcerptRequest request{.maxBytes = call.arguments.count("maxBytes", 1, kDefaultJsonLogBytes),
                         .offset = call.arguments.count("offset", 0, int64_t{1} << 53),
                         .head = !call.arguments.flag("tail", true),
                         .plain = call.context.plain};
  // A model that fills in every argument means its `tail`.
  if (request.offset == 0 && call.arguments.flag("tail", false)) request.offset.reset();
  constexpr int64_t kLastLineBytes = 130;
  if (call.brief && !request.maxBytes) {
    request.maxBytes = kBriefBytes - kLastLineBytes - std::ssize(task.outputPath) -
                       std::ssize(call.remarkOnName.value_or(""));
  }
  checkSelection(database, task, selection);
  const Json excerpt = logsJson(openSelected(database, task, selection), task, request);
  const auto missing = excerpt["missingBytes"].get<int64_t>();
  call.reply(formatted("{}\n[{}; {} bytes{}{}; nextOffset {}]", excerpt["text"].get<std::string>(),
                       stateText(task), excerpt["bytesRead"].get<int64_t>(),
                       excerpt["truncated"] == true ? ", cut from " + task.outputPath : "",
                       missing > 0 ? formatted("; {} bytes are gone", missing) : "",
                       excerpt["nextOffset"].get<int64_t>()),
             excerpt);
}

}  // namespace

Tool logsTool() {
  using enum Parameter::Type;
  return {"bg_logs",
          Tool::Effect::Looks,
          "Read part of a task's output, once. Never a way to wait: use bg_wait.",
          {{"taskId", String, "A task's ID, name, or 'last'.", true},
           {"maxBytes", Number, "At most this many bytes, from 1 to 51200."},
           {"tail", Boolean, "Read the end rather than the start. Default: true."},
           {"offset", Number, "Read from this byte on, such as an earlier read's nextOffset.",
            false, true},
           {"item", Number, "Only this item of a batch, from 1."},
           {"screen", Boolean, "What an interactive task's terminal shows."}},
          logs};
}

}  // namespace bg::mcp
