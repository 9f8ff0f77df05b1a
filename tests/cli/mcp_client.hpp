#pragma once

#include "tests/support/sandbox.hpp"

namespace bg::test {

inline constexpr const char* kMcpClient = R"sh(
request() { echo "{\"jsonrpc\":\"2.0\",\"id\":$1,\"method\":\"$2\",\"params\":${3:-null}}"; }
call() { request "$1" tools/call "{\"name\":\"$2\",\"arguments\":$3${4:+,$4}}"; }
tool() { call 1 "$@" | bg-mcp | jq -c .result; }
brief() { call 1 "$@" | bg-mcp --brief | jq -er '.result | select(keys == ["content"]).content[0].text'; }
connect() { mkfifo in out; bg-mcp "$@" <in >out & server=$!; exec 7>in 8<out; }
next() { local line; read -r -t 30 line <&8; jq -r "$1" <<<"$line"; }
# As `brief`, also for an error, and with the input kept open as a wait needs.
ask() (
  mkfifo answered$BASHPID; local fifo=answered$BASHPID
  { call 1 "$@"; cat $fifo; } | bg-mcp --brief |
    { read -r -t 30 line; : >$fifo; cat; jq -er '.result.content[0].text' <<<"$line"; }
  rm $fifo
)
workers() { pgrep -P $server; }
)sh";

struct Mcp : Sandbox {
  std::string talk(const std::string& script) { return out(kMcpClient + script); }

  /// The text of a tool error.
  std::string refusal(const std::string& tool, const std::string& arguments) {
    return talk("tool " + tool + " '" + arguments +
                "' | jq -er 'select(.isError and .structuredContent == null).content[0].text'");
  }
};

}  // namespace bg::test
