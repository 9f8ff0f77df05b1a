#include "tests/support/sandbox.hpp"

namespace bg::test {

TEST_CASE_METHOD(Sandbox, "a name means a running task, then the owner's, then the newest") {
  const auto meant = [&] { return out("bg-status --ids api"); };
  const std::string theirs = finish("a", "-n api --owner other true");
  CHECK(meant() == theirs);
  finish("b", "-n api true");
  const std::string mine = finish("c", "-n api true");
  finish("d", "-n api --owner other true");
  CHECK(meant() == mine);
  const std::string theirsRunning = start("e", "-n api --owner other sleep 99");
  CHECK(meant() == theirsRunning);
  const std::string older = start("f", "-n api sleep 99");
  const std::string newer = start("g", "-n api sleep 99");
  start("h", "-n api --owner other sleep 99");
  CHECK(meant() == newer);
  out("lose $g");
  CHECK(meant() == older);

  CHECK(out("bg-status --ids ' API '") == older);
  const std::string capitals = finish("i", "-n API true");
  CHECK(out("bg-status --ids API") == capitals);
  CHECK_THAT(err(1, "bg-status aip"), contains("Did you mean api?"));
  CHECK(out("bg-status --names") == "api\nAPI");
}

TEST_CASE_METHOD(Sandbox, "an ID, a prefix and last beat a name") {
  const std::string first = finish("a", "true");
  out("for name in $a ${a:0:8} last b \"it's 100%\"; do bg-run -w -n \"$name\" echo \"$name\"; "
      "done");
  CHECK(out("bg-status --ids $a ${a:0:8}") == first);
  CHECK(out("bg-logs last; bg-logs") == "it's 100%\nit's 100%");
  CHECK(out("bg-logs b; bg-logs \"it's 100%\"") == "b\nit's 100%");
  CHECK_THAT(err(1, "bg-logs --owner new"), contains("The owner 'new' has no task"));
}

TEST_CASE_METHOD(Sandbox, "nothing is stopped, changed or deleted by a doubtful name") {
  const std::string first = start("a", "-n twin --hold true");
  const std::string second = start("b", "-n twin --hold true");
  const std::string theirs = finish("c", "-n theirs --owner other true");
  for (const std::string command : {"bg-kill", "bg-edit --release", "bg-clean", "bg-restart",
                                    "bg-resume", "bg-inbox --ack", "bg-report -m x --task"}) {
    INFO(command);
    CHECK_THAT(err(1, command + " twin"),
               contains("Several") && contains(first) && contains(second));
    CHECK_THAT(err(1, command + " theirs"), contains("owner 'other'") && contains(theirs));
  }
  CHECK(out("bg-kill $a; bg-run -n twin --owner other --hold true >/dev/null;"
            "next=$(bg-run --after twin --after theirs true); bg-edit twin --release;"
            "bg-wait $next; bg-clean --owner other theirs; field $b status") == "completed");
}

}  // namespace bg::test
