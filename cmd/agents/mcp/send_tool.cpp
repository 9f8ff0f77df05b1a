#include "cmd/agents/mcp/send_tool.hpp"

#include "cmd/views/task_text.hpp"
#include "runtime/delivery/markup.hpp"
#include "runtime/output/excerpt_text.hpp"
#include "runtime/terminal/client.hpp"
#include "store/base/strings.hpp"
#include "store/tables/task_queries.hpp"

namespace bg::mcp {
namespace {

// Output has settled after a silence. A prompt leaves its line unfinished. After a whole line,
// which may be only the echo, the program is more likely to be still at work.
constexpr Millis kSilenceAtPrompt = 300ms;
constexpr Millis kSilenceAfterLine = 2s;
constexpr Millis kLongestSettling = 5s;

void deliverInput(const Arguments& arguments, Database& database, const std::string& id) {
  const std::optional<std::string> text = arguments.text("text");
  const auto keys = arguments.filledTexts("keys");
  const bool endsInput = arguments.flag("eof", false);
  Sender sender(database, id, kSendPatience);
  sender.checkKeys(keys);
  if (text && keys.empty() && !(text->empty() && endsInput)) sender.sendLine(*text);
  if (text && !keys.empty()) sender.send(*text);
  for (const std::string& key : keys) sender.press(key);
  if (endsInput) sender.endInput();
}

/// The end of what the task has printed since the offset `from`, as plain text.
std::string outputSince(const Home& home, const std::string& id, int64_t from) {
  OutputFile output = OutputFile::require(home, id);
  output.narrow({.from = from});
  return readExcerpt(output, {.maxBytes = int64_t{kRoomForOutput}, .plain = true}, false).text;
}

bool endsInPrompt(const Home& home, const std::string& id, int64_t from) {
  // As text, since a line editor follows the echo's newline with escape sequences.
  const std::string text = outputSince(home, id, from);
  return !text.empty() && !text.ends_with('\n');
}

std::string answerOf(Database& database, const Task& task, int64_t from) {
  const bool hasScreen = findRecipe(database, task.id).value_or(Recipe{}).pty;
  try {
    if (hasScreen) return quotedAsData("Its screen", screenText(database, task));
  } catch (const Error&) {
    // The input has been taken, so the call must not fail and be repeated. The log will do.
  }
  const std::string text = outputSince(database.home(), task.id, from);
  return text.empty() ? "It has printed nothing since."
                      : quotedAsData("The end of its new output", text);
}

void sendInput(const ToolCall& call) {
  const Arguments& arguments = call.arguments;
  if (!arguments.text("text") && arguments.filledTexts("keys").empty() &&
      !arguments.flag("eof", false))
    throw UsageError("Give text, keys or eof");
  Database database(Home::locate());
  const Home& home = database.home();
  const Task before = call.namedTask(database, Intent::Change);
  const std::string& id = before.id;
  // Before the input, which may end the task.
  Wait wait(database, {id}, call.collector());
  try {
    wait.watcher().watchOutput(id);
  } catch (const Error& error) {
    warn(formatted("{}. The reply will come after a fixed pause", error.what()));
  }
  deliverInput(arguments, database, id);

  Instant settled = now() + kSilenceAfterLine;
  const auto settling = [&](const Watcher::Events& events) {
    if (!events.grown.empty()) {
      settled = now() + (endsInPrompt(home, id, before.output.written) ? kSilenceAtPrompt
                                                                       : kSilenceAfterLine);
    }
    return settled;
  };
  call.block(database, wait,
             {.deadline = call.deadlineAfter(kLongestSettling), .stopTime = settling});

  const Task task = wait.task(id);
  call.replyAbout(task, formatted("Sent. {}\n{}", statusLine(database, task),
                                  answerOf(database, task, before.output.written)));
  if (!task.running()) wait.collect({id});
}

}  // namespace

Tool sendTool() {
  using enum Parameter::Type;
  return {"bg_send",
          Tool::Effect::Acts,
          "Type into an interactive task, and return its screen once that has settled.",
          {{"taskId", String, kTaskIdHelp, true},
           {"text", String, "Enter follows, unless keys do.", false, true},
           {"keys", Strings, "Such as C-c, Up, Escape, q."},
           {"eof", Boolean, "Then end its input."}},
          sendInput};
}

}  // namespace bg::mcp
