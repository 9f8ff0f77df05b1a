#include "tests/support/sandbox.hpp"

namespace bg::test {

TEST_CASE_METHOD(Sandbox, "fusion runs candidates side by side, and merges them as one task") {
  set("a", out(R"sh(bg-fusion --candidate 'gate one; echo "zebra $(cat)"' \
    --candidate 'gate two; echo aside >&2; echo "ant $(cat)"' --merge 'gate merge; jq -c .' 'why $x')sh"));
  CHECK(out("field $a name status") == "fusion: why $x running");
  CHECK(code(R"sh(release two
    eventually is $a telemetry '{"message":"1 of 2 candidates have answered","progress":0.3333333333333333}'
    release one; printed $a Merging; bg-result $a)sh") == 75);
  CHECK(out("release merge; bg-wait $a; bg-result $a") ==
        R"({"prompt":"why $x","answers":["ant why $x\n","zebra why $x\n"]})");
  CHECK(out("field $a telemetry.progress; bg-status --ids | wc -l") == "1\n1");
  CHECK_THAT(out("bg-logs $a"), contains("aside"));
}

TEST_CASE_METHOD(Sandbox, "fusion hands over the answers in an order that names nobody") {
  const std::string merge = " --merge 'jq -c .' question";
  const std::string merged =
      out("bg-fusion --foreground --candidate 'echo b' --candidate 'echo a'" + merge);
  CHECK_THAT(merged, contains(R"(["a\n","b\n"])"));
  CHECK(out("bg-fusion --foreground --candidate 'echo a' --candidate 'echo b'" + merge) == merged);
  CHECK(code("test -e $BG_HOME") == 1);
}

TEST_CASE_METHOD(Sandbox, "fusion works in the task whose command it is") {
  finish("a",
         "-q llm bg-fusion --candidate 'echo ${BG_RESULT_FILE-hidden}' --merge "
         "'jq -j .answers[0]' question");
  CHECK(out("bg-result $a; bg-status --ids | wc -l") == "hidden\n1");
  CHECK(out(R"sh(bg-run -w -c 'set -e; id=$(bg-fusion --candidate cat --merge "echo inner" q)
    bg-wait $id; bg-result $id')sh") == "inner");
  CHECK(out(R"sh(id=$(bg-run -w -c 'exec bg-fusion --candidate cat --merge "echo own task" q')
    bg-wait $id; bg-result $id)sh") == "own task");
}

TEST_CASE_METHOD(Sandbox, "fusion takes a large prompt on stdin, which a candidate need not read") {
  CHECK(out(R"sh(a=$(head -c 3000000 /dev/zero | tr '\0' x |
      bg-fusion -n big --owner me --candidate cat --candidate 'echo y' --merge 'jq -c ".answers | map(length)"' -)
    bg-wait $a; bg-result $a; field $a name owner)sh") == "[3000000,2]\nbig me");
}

TEST_CASE_METHOD(Sandbox, "fusion fails at a failed candidate, names it and ends the others") {
  set("a",
      out(R"sh(bg-fusion --candidate '(setsid sleep 999 & echo $! >>pids); echo $$ >>pids; gate ready; sleep 999' \
    --candidate 'release ready; exit 3' --merge 'touch merged' question)sh"));
  const auto namesTheStage = contains("Fusion failed at candidate 2: Exited with code 3");
  CHECK_THAT(out("ended $a; bg-inbox --peek --xml"), namesTheStage);
  CHECK_THAT(err(1, "bg-wait $a"), namesTheStage);
  CHECK(out("field $a status telemetry.message") ==
        "failed Fusion failed at candidate 2: Exited with code 3");
  CHECK_THAT(out("bg-logs $a"), contains("Fusion failed at candidate 2"));
  CHECK(out("wc -l <pids; survivors $(<pids); ls") == "2\npids");
  CHECK_THAT(err(1, "bg-result $a"), namesTheStage);
}

TEST_CASE_METHOD(Sandbox, "fusion accepts no failed, empty or endless answer") {
  const auto failure = [&](const std::string& candidate, const std::string& merge) {
    return err(1,
               "bg-fusion --foreground --candidate '" + candidate + "' --merge '" + merge + "' q");
  };
  CHECK_THAT(failure("cat", "echo half; kill $$"), contains("the merge: Terminated by SIGTERM"));
  CHECK_THAT(failure("cat", "echo"), contains("the merge: It printed no answer"));
  CHECK_THAT(failure("true", "cat"), contains("candidate 1: It printed no answer"));
  CHECK_THAT(failure("yes", "cat"), contains("candidate 1: Its answer passed the limit of 16 MiB"));
}

TEST_CASE_METHOD(Sandbox, "fusion is killed with all its candidates") {
  CHECK(out(R"sh(a=$(bg-fusion --candidate 'echo $$ >pid; gate ready; sleep 999' --merge cat q)
    release ready; bg-kill $a; survivors $(<pid); field $a status)sh") == "killed");
  CHECK(
      out(R"sh(bg-fusion --foreground --candidate 'sleep 999 & echo $! >pid; gate ready; wait' --merge cat q &
    release ready; kill $!; exits 1 wait $!; survivors $(<pid))sh")
          .empty());
}

TEST_CASE_METHOD(Sandbox, "fusion refuses an incomplete request, and records nothing") {
  CHECK_THAT(err(2, "bg-fusion --merge cat q"), contains("No candidates"));
  CHECK_THAT(err(2, "bg-fusion --candidate cat q"), contains("No merge script"));
  CHECK_THAT(err(2, "bg-fusion --candidate ' ' --merge cat q"), contains("script is empty"));
  CHECK_THAT(err(2, "bg-fusion --candidate cat --merge cat a b"), contains("Give one prompt"));
  CHECK_THAT(err(2, "bg-fusion --candidate cat --merge cat -"), contains("The prompt is empty"));
  CHECK_THAT(err(2, "bg-fusion --foreground -n x --candidate cat --merge cat q"),
             contains("--name is for a new task"));
  CHECK(code("test -e $BG_HOME") == 1);
}

}  // namespace bg::test
