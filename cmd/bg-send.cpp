#include <poll.h>
#include <unistd.h>

#include <array>
#include <functional>

#include "cmd/cli/console.hpp"
#include "cmd/cli/entry.hpp"
#include "cmd/cli/task_operands.hpp"
#include "cmd/cli/values.hpp"
#include "runtime/lookup/lookup.hpp"
#include "runtime/lookup/owner.hpp"
#include "runtime/terminal/client.hpp"
#include "store/base/strings.hpp"

namespace bg::send_command {
namespace {

constexpr int kSendTimedOut = 124;

constexpr Manual kManual{
    .name = "bg-send",
    .summary = "give input to an interactive task",
    .usage =
        "[options] ID [--] TEXT...\n[options] ID -\n[options] ID --key KEY\n[options] ID --eof",
    .description =
        "Sends the words as one line to a task that was started with bg-run -i, or with - the "
        "bytes of standard input. Keys follow the text, and --eof comes last. It returns when the "
        "task's input has taken all of it, which may be before the task reads it.\n"
        "Lines from several senders never mix. A program that asks for bracketed paste gets a line "
        "as a paste, and then Enter. To type an editor's command, use -n and --key Enter.\n"
        "bg stores nothing that is sent, but what the task or its terminal echoes is output. Send "
        "a secret with -, since other users can see arguments.\n"
        "A key is one character, or Enter, Tab, Space, Escape, Backspace, Delete, Insert, Up, "
        "Down, Left, Right, Home, End, PageUp, PageDown or F1 to F12, after any of C- (Ctrl), M- "
        "(Alt) and S- (Shift).",
    .examples = R"(bg-run -i --pty python3
bg-send last 'print(6 * 7)'
bg-send last --key C-c
# A whole file, and then the end of input.
bg-send last --eof - < answers.txt)",
    .exitStatus = "0 on success, 1 on failure, 2 for bad usage, 124 at the timeout."};

/// Gives `pass` our input as it comes, in whole lines where that delays nothing. Returns the
/// unfinished line at its end.
std::string passOurInput(const std::function<void(std::string_view)>& pass) {
  std::array<char, Packet::kMostBytes> buffer{};
  std::string unsent;
  while (true) {
    pollfd input{STDIN_FILENO, POLLIN, 0};  // It may be one that does not block.
    if (unsent.size() >= buffer.size() || poll(&input, 1, 0) == 0) pass(std::exchange(unsent, {}));
    poll(&input, 1, -1);
    const ssize_t count = read(STDIN_FILENO, buffer.data(), buffer.size());
    if (count == 0) return unsent;
    if (count < 0 && errno != EAGAIN) throw SystemError("read", "standard input");
    if (count > 0) unsent.append(buffer.data(), static_cast<size_t>(count));
    const size_t lines = unsent.rfind('\n') + 1;
    pass(std::string_view(unsent).substr(0, lines));
    unsent.erase(0, lines);
  }
}

int send(CommandLine& line) {
  std::vector<std::string> keys;
  std::optional<bool> endsLine;
  bool endsInput = false;
  std::optional<Millis> patience = kSendPatience;
  std::optional<std::string> owner;
  line.add("-n, --no-newline", "Type TEXT, without Enter.",
           [&](const std::string&) { endsLine = false; });
  line.add("--line", "With -, send the bytes as a line, with Enter.",
           [&](const std::string&) { endsLine = true; });
  line.add("-k, --key KEY", "Press a key, such as C-c or Up, on a task with --pty. Repeatable.",
           [&](const std::string& key) { keys.push_back(key); });
  line.flag("--eof", "End the task's input. With --pty, press Ctrl-D.", endsInput);
  line.add("-t, --timeout DUR",
           "Give up when the task takes nothing for this long. 0 or none: never. Default: 10s.",
           [&](const std::string& text) {
             const Millis limit = lowerCase(trimmed(text)) == "none" ? 0ms : parseDuration(text);
             patience = limit > 0ms ? std::optional(limit) : std::nullopt;
           });
  line.option("--owner OWNER", "Whose task 'last' or a name means.", owner, parseName);
  std::vector<std::string> words = line.parse();
  if (words.empty()) throw UsageError("Task ID is required");
  const std::string target = words.front();
  words.erase(words.begin());
  if (words.empty() && keys.empty() && !endsInput) {
    throw UsageError("There is nothing to send. Give TEXT, - for standard input, --key or --eof");
  }
  if (!line.givenInOneRun(words)) {
    throw UsageError("An option or -- stands inside the text. Quote the text, or put -- before it");
  }

  Database database(Home::locate());
  Sender sender(database, resolveId(database, target, currentOwner(owner), Intent::Change),
                patience);
  sender.checkKeys(keys);
  try {
    const bool readsInput = words.size() == 1 && words.front() == "-";
    if (readsInput && endsLine == true) {
      sender.sendLine(passOurInput([&](std::string_view text) { sender.paste(text); }));
    } else if (readsInput) {
      sender.send(passOurInput([&](std::string_view bytes) { sender.send(bytes); }));
    } else if (!words.empty() && endsLine != false) {
      sender.sendLine(joined(words, " "));
    } else {
      sender.send(joined(words, " "));
    }
    for (const std::string& key : keys) sender.press(key);
    if (endsInput) sender.endInput();
  } catch (const SendTimeout& error) {
    warn(formatted("{}. --timeout sets the limit", error.what()));
    return kSendTimedOut;
  }
  return 0;
}

const LinkedCommand kLinked(kManual, send);

}  // namespace
}  // namespace bg::send_command
