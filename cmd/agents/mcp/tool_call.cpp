#include "cmd/agents/mcp/tool_call.hpp"

#include "cmd/views/task_text.hpp"
#include "runtime/delivery/quoted_output.hpp"
#include "runtime/lookup/lookup.hpp"
#include "store/base/text.hpp"

namespace bg::mcp {
namespace {

// Clients give up on a call that is silent for a minute or so.
constexpr Millis kHeartbeat = 10s;

}  // namespace

Task ToolCall::namedTask(Database& database, Intent intent) const {
  const MeantTask meant = findMeantTask(database, arguments.text("taskId").value_or(""),
                                        {context.owner, context.directory}, intent);
  remarkOnName = meant.remark;
  return settleAndLoad(database, meant.id);
}

std::string ToolCall::remarked(const std::string& text) const {
  return remarkOnName ? formatted("[{}.]\n{}", *remarkOnName, text) : text;
}

void ToolCall::reply(const std::string& message, Json structured) const {
  const std::string text = remarked(message);
  if (remarkOnName) structured["remark"] = *remarkOnName;
  if (!brief) return caller.reply(text, std::move(structured));
  const int64_t asked = arguments.count("maxBytes", 0, INT32_MAX).value_or(0);
  if (std::ssize(text) <= kBriefBytes || asked > 0) return caller.reply(text);
  constexpr std::string_view kNote = "\n[Cut at 8 KiB.]";
  std::string start;
  forEachCharacter(std::string_view(text).substr(0, kBriefBytes - kNote.size()),
                   [&](const Character& character) {
                     if (character.codePoint >= 0) start += character.bytes;
                   });
  caller.reply(start.append(kNote));
}

void ToolCall::replyAbout(const Task& task, const std::string& message, const Json& more) const {
  Json structured{{"task", snapshotOf(task)}, {"message", message}};
  structured.update(more);
  reply(message, std::move(structured));
}

void ToolCall::block(Database& database, Wait& wait, const std::string& id,
                     std::optional<Millis> patience, bool orReady) const {
  const Instant deadline = std::min(patience ? now() + *patience : kNever,
                                    context.longestWait ? now() + *context.longestWait : kNever);
  wait.watcher().watchInput(caller.cancellation());
  try {
    if (caller.wantsProgress() || orReady) wait.watcher().watchStore();
  } catch (const Error& error) {
    warn(formatted("{}. Progress will come late", error.what()));
  }
  std::string reported;
  Instant nextBeat = kNever;
  while (!wait.running().empty() && now() < deadline) {
    if (orReady && wait.task(id).ready()) return;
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

std::string statusLine(Database& database, const Task& task) {
  if (!task.running()) return outcomeLine(task);
  const std::string detail = detailText(database, task);
  return formatted("{} \"{}\" is {}{}", task.id, visible(task.name), stateText(task),
                   detail.empty() ? "" : ": " + detail);
}

std::string outcomeWithOutput(Database& database, const Task& task) {
  const std::string output = quotedOutput(database, task, 50, 4096);
  if (!output.empty()) return outcomeLine(task) + '\n' + output;
  return outcomeLine(task) +
         (task.output.written + task.output.unsaved == 0 ? "\nIt printed nothing." : "");
}

}  // namespace bg::mcp
