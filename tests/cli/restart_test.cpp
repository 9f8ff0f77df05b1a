#include "tests/support/sandbox.hpp"

namespace bg::test {

TEST_CASE_METHOD(Sandbox, "bg-restart reruns a set oldest first, with its dependencies") {
  finish("ready", "true");
  finish("a", "-n a --after $ready -c 'test -e fixed && gate go'");
  finish("b", "-n b --after $a true");
  finish("c", "-n c --after-end $b true");
  CHECK(out("touch fixed; bg-restart $c $b $a >new; bg-status --field name $(<new)") == "a\nb\nc");
  CHECK(out(R"sh(set -- $(<new)
    [[ $(field $1 'after[0]') == $ready && $(field $2 'after[0]') == $1 ]]
    [[ $(field $3 'afterEnd[0]') == $2 ]]
    field $3 phase; release go; bg-wait $@)sh") == "waiting");
}

TEST_CASE_METHOD(Sandbox, "bg-restart puts a task after a newer one that it was made to wait for") {
  start("a", "-n a --hold true");
  start("b", "-n b --hold test -e fixed");
  out("bg-edit $a --after $b; bg-edit $a $b --release; ended $a $b; touch fixed");
  CHECK(out("bg-restart $a $b >new; bg-wait $(<new); bg-status --field name $(<new)") == "b\na");
}

TEST_CASE_METHOD(Sandbox, "bg-restart selects by queue and status, and checks before it starts") {
  finish("a", "-n a -q q false");
  finish("b", "-n b -q q true");
  finish("c", "-n c false");
  finish("d", "-n d --owner other false");
  finish("e", "-n e --after $d true");
  start("live", "-q q --hold true");
  out("bg-clean $d");
  CHECK_THAT(err(1, "bg-restart $a $live"), contains("it has not started"));
  CHECK_THAT(err(1, "bg-restart $a $e"), contains("cleaned away"));
  CHECK(code("bg-restart") == 2);
  CHECK(out("bg-clean $e >/dev/null; sql 'SELECT count(*) FROM tasks'") == "4");
  const std::string names = " --hold --json | jq -j '.tasks[] | select(.held) | .name'";
  CHECK(out("bg-restart -q q --status failed" + names) == "a");
  CHECK(out("bg-restart -q q" + names) == "b");
  CHECK(out("bg-restart --status failed" + names) == "c");
}

TEST_CASE_METHOD(Sandbox, "a rerun keeps every option") {
  finish("first", "true");
  finish("a",
         "-n name --description text -C / -e A=1 --stdin /dev/null --split --owner me --agent "
         "-t 1h --grace 1s --rotate --no-trigger --on-complete true --persist -q q -j 2 "
         "--weight 2 --priority 3 --after $first --after-end $first --delay 1ms --retries 2 "
         "--retry-delay 1s --key k seq 2000");
  CHECK(out("ended $(bg-run --rerun $a); ended $(bg-restart $a); sql \"SELECT count(*), "
            "count(DISTINCT recipe) FROM tasks WHERE id <> '$first'\"") == "3|1");
  CHECK(out("id=$(bg-run --rerun $a --max-output 1k); ended $id; field $id status") == "completed");
  CHECK(out("id=$(bg-run --rerun $first --max-output 1k); bg-wait $id; bg-queue q -j 3; "
            "ended $(bg-restart $a); bg-queue --json | jq '.queues[].jobs'") == "3");
}

}  // namespace bg::test
