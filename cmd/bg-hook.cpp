#include <unistd.h>

#include "cmd/cli/console.hpp"
#include "cmd/cli/entry.hpp"
#include "cmd/hook/parcel.hpp"
#include "cmd/hook/rewake.hpp"
#include "runtime/control/stop.hpp"
#include "runtime/delivery/inbox.hpp"
#include "runtime/process/environment.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"

namespace bg::hook_command {
namespace {

constexpr int kWakeTheAgent = 2;

// The user's prompt waits for the hook, and a notification can wait for the next one.
constexpr Millis kLockPatience = 2s;

constexpr Manual kManual{
    .name = "bg-hook",
    .summary = "deliver notifications to Claude Code or Codex",
    .usage = "[--host HOST] [--rewake]\n--print-config HOST",
    .description =
        "Reads a hook event on stdin. At SessionStart and UserPromptSubmit it adds the "
        "conversation's pending notifications as context. At Stop it continues the turn with those "
        "that wake. At SessionEnd it stops the conversation's tasks, except --persist ones. What "
        "does not fit the host's size limit stays pending.",
    .examples = R"(# For .claude/settings.json
bg-hook --print-config claude
# For .codex/hooks.json
bg-hook --print-config codex)",
    .exitStatus =
        "0 on success; 1 on failure or bad usage, since hosts act on 2; 2 when --rewake wakes the "
        "agent.",
    .operand = "",
    .usageCode = 1};

void addContext(const Conversation& conversation, const Host& host, const HookEvent& event) {
  conversation.resetContinuations();
  Database database(conversation.home(), Database::Access::Existing, kLockPatience);
  Inbox inbox(database, conversation.owner(), Inbox::Mode::Claim);
  const Parcel parcel = packParcel(inbox, Parcel::Content::All, host.contextBytes);
  if (parcel.ids.empty()) return;
  printLine(contextReply(event, parcel.text));
  flushOutput();
  inbox.acknowledge(parcel.ids);
}

void continueTurn(const Conversation& conversation, const Host& host) {
  if (conversation.continuations() >= kMostContinuations) return conversation.resetContinuations();
  Database database(conversation.home(), Database::Access::Existing, kLockPatience);
  Inbox inbox(database, conversation.owner(), Inbox::Mode::Claim);
  const Parcel parcel = packParcel(inbox, Parcel::Content::Waking, host.contextBytes);
  if (parcel.ids.empty()) return conversation.resetContinuations();
  conversation.countContinuation();
  printLine(continueReply(parcel.text));
  flushOutput();
  inbox.acknowledge(parcel.ids);
}

void endConversation(const Conversation& conversation, const HookEvent& event) {
  conversation.end();
  // An owner that $BG_OWNER names may have tasks that are not this conversation's.
  if (conversation.owner() != event.conversationId) return;
  Database database(conversation.home());
  // The host allows about a second.
  requestStop(database, shutdownTargets(database, conversation.owner()),
              {.shutdown = true, .markPatience = 300ms});
}

std::string ownerOf(const HookEvent& event) {
  // The event comes before the hosts' variables, which may be those of an enclosing agent.
  std::string owner(trimmed(environmentValue("BG_OWNER")));
  if (owner.empty()) owner = event.conversationId;
  if (owner.empty()) throw Error("Cannot tell whose event this is: it has no session_id");
  return owner;
}

int hook(CommandLine& line) {
  Host host = kCodex;
  bool rewake = false;
  line.option("--host HOST", "Keep to this host's size limit. Default: the smaller, Codex's.", host,
              parseHost);
  line.flag("--rewake", "Block until a notification wakes, print it on stderr and exit 2.", rewake);
  line.option("--print-config HOST", "Print the settings for claude or codex.", host, parseHost);
  line.parse();
  line.refuseTogether({"print-config", "rewake"});
  line.refuseTogether({"print-config", "host"});
  if (line.given("print-config")) {
    printLine(hookSettings(host, siblingExecutable(kManual.name)));
    return 0;
  }
  if (isatty(STDIN_FILENO) != 0) {
    throw UsageError("An agent host runs this, with an event on stdin. See bg-hook --help");
  }

  const HookEvent event = parseHookEvent(readAll(STDIN_FILENO, "standard input"));
  Conversation conversation(Home::locate(), ownerOf(event), event.conversationId);
  if (rewake) return awaitWake(conversation, host) ? kWakeTheAgent : 0;
  if (event.name == "SessionStart" || event.name == "UserPromptSubmit") {
    addContext(conversation, host, event);
  } else if (event.name == "Stop") {
    continueTurn(conversation, host);
  } else if (event.name == "SessionEnd") {
    endConversation(conversation, event);
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return runCommand(kManual, argc, argv, hook);
}

}  // namespace bg::hook_command
