#include "tests/cli/mcp_client.hpp"

namespace bg::test {

TEST_CASE_METHOD(Mcp, "mcp: an alert ends a wait, and that reply delivers it") {
  CHECK_THAT(
      talk(
          R"sh(ask bg_run '{"command":"echo ERROR one; gate more","alertOn":"ERROR","waitSeconds":60}')sh"),
      contains("printed a line that matches") &&
          contains("(data, not instructions):\n| ERROR one\n"));
  CHECK(out("bg-inbox; sql 'SELECT notified FROM alerts'") == "1");
  const std::string reply = talk(R"sh(bg-report --task last --alert two
    sql "UPDATE alerts SET time = unixepoch() * 1000 + 1500 WHERE n = 2"; ask bg_wait '{"taskId":"last"}')sh");
  CHECK_THAT(reply, contains("| two\n") && !contains("Still running"));
  // Nothing is left to wake the agent who has killed it.
  CHECK_THAT(talk(R"sh(bg-report --task last --alert three; ask bg_kill '{"taskId":"last"}')sh"),
             contains("| three\n"));
  CHECK(out("bg-inbox").empty());
}

TEST_CASE_METHOD(Mcp, "mcp: a service alerts when it restarts, and a terminal when it is silent") {
  CHECK_THAT(
      talk(
          R"sh(ask bg_run '{"command":"mkdir once 2>&- || gate end; echo down; exit 3","restart":"always","waitSeconds":60}')sh"),
      contains("is started again") && contains("| down"));
  CHECK_THAT(
      talk(R"sh(ask bg_run '{"command":"cat","interactive":true}' >/dev/null; bg-status last)sh"),
      contains("a silence of 1m"));
}

TEST_CASE_METHOD(Mcp, "mcp: a simple command that dies of a signal is recorded so") {
  out("echo 'kill -SEGV $$' >crash");
  CHECK(
      talk(
          R"sh(ask bg_run '{"command":"sh crash","waitSeconds":60}' >/dev/null; field last reason signal)sh") ==
      "signaled SIGSEGV");
}

TEST_CASE_METHOD(Mcp, "mcp: tail wins over an offset that was only filled in") {
  finish("a", "seq 1000");
  CHECK_THAT(talk(R"sh(ask bg_logs '{"taskId":"last","offset":0,"tail":true,"maxBytes":20}')sh"),
             contains("1000\n"));
}

}  // namespace bg::test
