#include <unistd.h>

#include <filesystem>

#include "cmd/agents/mcp/server.hpp"
#include "cmd/cli/console.hpp"
#include "cmd/cli/entry.hpp"
#include "cmd/cli/values.hpp"

namespace bg::mcp_command {
namespace {

constexpr Manual kManual{
    .name = "bg-mcp",
    .summary = "serve background tasks to a coding agent over MCP",
    .usage = "[--brief] [--owner OWNER]",
    .description =
        "A Model Context Protocol server on stdin and stdout, with the tools bg_run, bg_status, "
        "bg_logs, bg_send, bg_kill, bg_result, bg_wait and bg_up. When its host goes away, tasks "
        "go "
        "on and their notifications stay pending.\n"
        "MCP cannot wake an idle agent. For that, use bg-setup.",
    .examples = R"(claude mcp add bg -- bg-mcp
codex mcp add bg -- bg-mcp)",
    .operand = ""};

int serveMcp(CommandLine& line) {
  std::error_code deleted;
  mcp::ServerSettings settings{.directory = std::filesystem::current_path(deleted)};
  line.flag("--brief", "Reply in short, plain text, without structuredContent.", settings.brief);
  line.option("--owner OWNER", "Who owns the tasks. Default: the calling conversation.",
              settings.owner, parseName);
  line.parse();
  if (isatty(STDIN_FILENO) != 0) warn("Waiting for MCP messages on stdin. See bg-mcp --help");
  mcp::serve(settings);
  return 0;
}

const LinkedCommand kLinked(kManual, serveMcp);

}  // namespace
}  // namespace bg::mcp_command
