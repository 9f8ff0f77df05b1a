#include <unistd.h>

#include "cmd/cli/console.hpp"
#include "cmd/cli/entry.hpp"
#include "cmd/cli/values.hpp"
#include "cmd/mcp/server.hpp"
#include "runtime/tasks/owner.hpp"

namespace bg::mcp_command {
namespace {

constexpr Manual kManual{
    .name = "bg-mcp",
    .summary = "serve background tasks to a coding agent over MCP",
    .usage = "[--owner OWNER]",
    .description =
        "A Model Context Protocol server on stdin and stdout, with the tools bg_run, bg_status, "
        "bg_logs, bg_kill, bg_result and bg_wait. When its host goes away, tasks go on and their "
        "notifications stay pending.\n"
        "MCP cannot wake an idle agent. For that, add the hooks of bg-hook.",
    .examples = R"(claude mcp add bg -- bg-mcp
codex mcp add bg -- bg-mcp)",
    .operand = ""};

int serveMcp(CommandLine& line) {
  std::optional<std::string> owner;
  line.option("--owner OWNER", "Who owns the tasks. Default: as for bg-run.", owner, parseName);
  line.parse();
  if (isatty(STDIN_FILENO) != 0) warn("Waiting for MCP messages on stdin. See bg-mcp --help");
  mcp::serve(currentOwner(owner));
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return runCommand(kManual, argc, argv, serveMcp);
}

}  // namespace bg::mcp_command
