#include <unistd.h>

#include "cmd/agents/hook/host.hpp"
#include "cmd/cli/console.hpp"
#include "cmd/cli/entry.hpp"
#include "runtime/process/environment.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg::hook_command {
namespace {

constexpr Manual kManual{
    .name = "bg-hook",
    .summary = "deliver notifications to Claude Code, Codex or Gemini CLI",
    .usage = "[--host HOST] [--rewake] [--plugin]\n--print-config HOST",
    .description =
        "Reads a hook event on stdin. At a prompt it adds the conversation's pending "
        "notifications as context. At Stop it continues the turn with those that wake. At "
        "SessionEnd it stops the conversation's tasks, except --persist ones. What does not fit "
        "the host's size limit stays pending. bg-setup installs the hooks, with the tools.",
    .examples = R"(# For .claude/settings.json
bg-hook --print-config claude
# For .codex/hooks.json
bg-hook --print-config codex)",
    .exitStatus =
        "0 on success; 1 on failure or bad usage, since hosts act on 2; 2 when --rewake wakes the "
        "agent.",
    .operand = "",
    .usageCode = 1};

std::string ownerOf(const HookEvent& event) {
  // The event comes before the hosts' variables, which may be those of an enclosing agent.
  std::string owner(trimmed(environmentValue("BG_OWNER")));
  if (owner.empty()) owner = event.conversationId();
  if (owner.empty()) throw Error("Cannot tell whose event this is: it has no session_id");
  return owner;
}

int hook(CommandLine& line) {
  Host host = kCodex;
  bool rewake = false;
  bool plugin = false;
  line.option("--host HOST", "Keep to this host's size limit. Default: the smaller, Codex's.", host,
              parseHost);
  line.flag("--rewake", "Block until a notification wakes, and exit 2 to wake Claude Code.",
            rewake);
  line.flag("--plugin", "The hook is one of the plugin that bg-setup installs.", plugin);
  line.option("--print-config HOST", "Print the settings for claude or codex.", host, parseHost);
  line.parse();
  line.refuseTogether({"print-config", "rewake"});
  line.refuseTogether({"print-config", "host"});
  if (line.given("print-config")) {
    if (host.settings == nullptr) throw UsageError(formatted("Use bg-setup {}", host.name));
    printLine(host.settings(
        shellQuoted({siblingExecutable(kManual.name), "--host", std::string(host.name)})));
    return 0;
  }
  if (isatty(STDIN_FILENO) != 0) {
    throw UsageError("An agent host runs this, with an event on stdin. See bg-hook --help");
  }

  HookEvent event(readAll(STDIN_FILENO, "standard input"));
  // No other host has such a hook.
  const Host& caller = rewake ? kClaude : host;
  if (caller.identify != nullptr) caller.identify(event);
  HookCall call{.host = caller,
                .hostProcess = caller.process(),
                .event = event,
                .conversation = {Home::locate(), ownerOf(event), event.conversationId()},
                .contextBytes = host.contextBytes,
                .rewake = rewake,
                .plugin = plugin};
  return caller.answer(call);
}

}  // namespace

int main(int argc, char** argv) {
  return runCommand(kManual, argc, argv, hook);
}

}  // namespace bg::hook_command
