#include <unistd.h>

#include <nlohmann/json.hpp>

#include "cmd/agents/hook/host.hpp"
#include "cmd/cli/console.hpp"
#include "cmd/cli/entry.hpp"
#include "cmd/views/json.hpp"
#include "runtime/process/environment.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"

namespace bg::hook_command {
namespace {

constexpr Manual kManual{
    .name = "bg-hook",
    .summary = "deliver notifications to Claude Code, Codex or Gemini CLI",
    .usage = "--plugin --host HOST [--rewake]",
    .description =
        "Reads a hook event on stdin. At a prompt it adds the conversation's pending "
        "notifications as context. At Stop it continues the turn with those that wake. At "
        "SessionEnd it stops the conversation's tasks, except --persist ones; after /clear they go "
        "to the next conversation. What does not fit "
        "the host's size limit stays pending. bg-setup installs the hooks, with the tools.",
    .examples = R"(# Install the plugin that runs it
bg-setup claude)",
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

/// Hosts show a system message to the user, and go on with the prompt.
void pointToSetup(const HookEvent& event, const std::optional<Host>& host) {
  if (event.name() != "UserPromptSubmit") return;
  const std::string advice = formatted(
      "bg-hook delivers only as part of a plugin. Run bg-setup{}, and remove bg-hook and bg-mcp "
      "from the agent's own settings.",
      host ? formatted(" {}", host->name) : "");
  printLine(jsonText({{"systemMessage", advice}}));
}

int hook(CommandLine& line) {
  std::optional<Host> host;
  bool rewake = false;
  bool plugin = false;
  line.flag("--plugin", "The hook is a plugin's. Any other only tells the user to run bg-setup.",
            plugin);
  line.option("--host HOST", "The host that runs it: claude, codex, gemini, opencode or pi.", host,
              parseHost);
  line.flag("--rewake", "Block until a notification wakes, and exit 2 to wake Claude Code.",
            rewake);
  line.parse();
  if (isatty(STDIN_FILENO) != 0) {
    throw UsageError("An agent host runs this, with an event on stdin. See bg-hook --help");
  }

  HookEvent event(readAll(STDIN_FILENO, "standard input"));
  if (!plugin || !host) {
    pointToSetup(event, host);
    return 0;
  }
  if (host->identify != nullptr) host->identify(event);
  HookCall call{.host = *host,
                .hostProcess = host->process(),
                .event = event,
                .conversation = {Home::locate(), ownerOf(event), event.conversationId()},
                .rewake = rewake};
  return host->answer(call);
}

const LinkedCommand kLinked(kManual, hook);

}  // namespace
}  // namespace bg::hook_command
