#include "tests/cli/mcp_client.hpp"

namespace bg::test {

TEST_CASE_METHOD(Sandbox, "a selection runs a failure again once, however often it is repeated") {
  finish("a", "-q gpu false");
  CHECK(out(R"sh(for _ in 1 2 3 4; do ended $(bg-restart -q gpu --status failed); done
    sql 'SELECT count(*), count(rerun_of), count(rerun_as) FROM tasks')sh") == "5|4|4");
  CHECK(out("field $(field $a rerunAs) rerunOf") == out("echo $a"));
  CHECK_THAT(out("bg-status"), contains("rerun as"));
  CHECK(
      out(R"sh(for _ in {1..8}; do bg-restart --status failed --hold & done 2>/dev/null | wc -l)sh") ==
      "1");
  CHECK(out("bg-restart $a $a | wc -l; bg-run --rerun $a | wc -l") == "1\n1");
}

TEST_CASE_METHOD(Sandbox, "a second resume goes on from the first, and runs nothing twice") {
  out("seq 4 >list");
  finish(
      "a",
      R"sh(--each list -j 1 -c 'echo $1 >>ran; [ $1 = 1 ] || { [ -e fix$1 ] && { [ $1 != 2 ] || gate go; }; } && echo out$1')sh");
  set("b", out("touch fix2; bg-resume $a"));
  CHECK(out("bg-resume $a") == out("echo $b"));
  set("c", out("release go; ended $b; touch fix3 fix4; bg-resume $a"));
  CHECK(out("bg-wait $c; bg-resume $a; bg-resume $b") == out("echo $c; echo $c"));
  CHECK(out("xargs <ran") == "1 2 3 4 2 3 4 3 4");
  CHECK(out("bg-logs --joined $a | xargs; bg-logs --joined $c | xargs") ==
        "out1 out2 out3 out4\nout1 out2 out3 out4");
  CHECK(out("bg-status --items $a --joined --json | jq -r '.items[].status' | uniq -c | xargs") ==
        "4 completed");
  CHECK(out("bg-clean $b; bg-resume $a") == out("echo $c"));
  CHECK_THAT(err(1, "bg-logs --joined $a"), contains("cleaned"));
}

TEST_CASE_METHOD(Mcp, "a resumed batch does not pass for the whole list, which a rerun runs") {
  finish("a", "--each <(seq 3) -c '[ $1 != 2 ] || [ -e fixed ] && echo out$1'");
  CHECK_THAT(err(0, "touch fixed; bg-resume -w $a"), contains("--joined"));
  set("b", out("field $a rerunAs"));
  CHECK_THAT(err(0, "bg-logs $b"), contains("--joined"));
  CHECK_THAT(err(0, "bg-status --items $b"), contains("--joined"));
  CHECK(err(0, "bg-logs --joined $b; bg-status --items $b --joined").empty());
  CHECK_THAT(out("bg-status"), contains("1/1 resumed of 3"));
  CHECK_THAT(talk(R"sh(brief bg_logs '{"taskId":"last"}')sh"), contains("out1\nout2\nout3"));
  CHECK(out("bg-run -w --rerun $b") == "out1\nout2\nout3");
  CHECK(out("id=$(bg-restart $b); bg-wait $id; bg-logs $id") == "out1\nout2\nout3");
  CHECK_THAT(err(125, "bg-clean $a; bg-run --rerun $b"), contains("--each FILE"));
  CHECK(out("bg-run -w --rerun $b --each <(echo 7)") == "out7");
}

TEST_CASE_METHOD(Sandbox, "cleaning leaves the batches that a resumed one is joined with") {
  finish("a", "--each <(seq 3) -c '[ $1 = 1 ] || [ -e fix$1 ] && echo out$1'");
  out("touch fix2; exits 1 bg-resume -w $a; touch fix3; bg-resume -w $a; bg-wait --all");
  CHECK_THAT(err(0, "bg-clean --keep 1"), contains("Spared 2 tasks"));
  CHECK(out("bg-clean --all --status failed; bg-logs --joined last") == "out1\nout2\nout3");
  CHECK(out("bg-clean --all; bg-status --all --ids").empty());
}

TEST_CASE_METHOD(Sandbox, "a wait for all forgives a failure whose rerun has completed") {
  finish("a", "test -e fixed");
  CHECK(code("touch fixed; bg-resume $a; bg-wait --all") == 0);
  CHECK(code("bg-wait $a") == 1);
  finish("b", "false");
  CHECK(code("exits 1 bg-resume -w $b; bg-wait --all") == 1);
}

TEST_CASE_METHOD(Sandbox, "a rerun waits for the newest of each dependency's line") {
  out("seq 2 >list");
  finish("a", "--each list -c 'test -e fixed'");
  finish("b", "--after $a echo published");
  CHECK(out("touch fixed; bg-resume -w $a; id=$(bg-restart $b); bg-wait $id; bg-logs $id") ==
        "published");
}

TEST_CASE_METHOD(Sandbox, "a resume redoes what failed upstream, and nothing that completed") {
  finish("a", "-c 'echo a >>ran'");
  finish("b", "--after $a -c 'echo b >>ran; test -e fixed'");
  finish("c", "--after $b -c 'echo c >>ran'");
  finish("d", "-n d --after $c --after $a -c 'echo d >>ran'");
  CHECK(out("touch fixed; id=$(bg-resume $d); bg-wait $id; field $id name; xargs <ran") ==
        "d\na b b c d");
  CHECK(out("bg-resume -w $d; bg-resume -w $b; xargs <ran") == "a b b c d");
}

TEST_CASE_METHOD(Sandbox, "a directory is kept as it was written, so a rerun follows its link") {
  out("mkdir v1 v2; echo 1 >v1/n; echo 2 >v2/n; ln -s v1 current");
  finish("a", "-C current cat n");
  set("b", out("cd current; bg-run cat n"));
  set("c", out("bg-run -C current -c 'cat n; sleep 99'"));
  CHECK(out(R"sh(ended $b; printed $c 1; ln -sfn v2 current
    bg-run -w --rerun $a; bg-run -w --rerun $b; bg-restart $c >/dev/null; printed $c 2)sh") ==
        "2\n2");
}

TEST_CASE_METHOD(Sandbox, "an edit does not judge a met dependency anew") {
  start("a", "--ready up -c 'gate up; echo up; sleep 99'");
  start("b", "--after-ready $a --hold echo ran");
  CHECK(out("release up; bg-wait --ready $a; bg-kill $a; bg-edit $b -n other; bg-edit $b "
            "--release; bg-wait $b; bg-logs $b") == "ran");
}

TEST_CASE_METHOD(Sandbox, "a restart by hand uses up no retry of a durable task") {
  start("a", "--durable --retries 1 --on-complete 'touch hooked' -c 'echo run >>ran; gate go'");
  CHECK(out(R"sh(runs() { [[ $(wc -l <ran) == $1 ]]; }
    eventually runs 1; bg-restart $a >/dev/null; eventually runs 2; lose $a; bg-resume >/dev/null
    eventually runs 3; release go; bg-wait $a; eventually test -e hooked; field $a status)sh") ==
        "completed");
}

TEST_CASE_METHOD(Sandbox,
                 "a durable task's end outlives a supervisor that dies before its commit") {
  start("a", "--durable --retries 1 --on-complete 'touch hooked' -c 'echo run >>ran; gate go'");
  CHECK(out(R"sh(eventually test -e ran; hold 'BEGIN IMMEDIATE'; release go
    eventually test -s $BG_HOME/output/$a.outcome; lose $a; release sqlite; wait
    bg-resume >&2; bg-wait $a; eventually test -e hooked; field $a status; cat ran)sh") ==
        "completed\nrun");
}

TEST_CASE_METHOD(Sandbox, "a stop takes dependents first") {
  const std::string stop = GENERATE("db api", "api db", "--all --owner default");
  start("a",
        R"sh(-n db --ready up -c 'trap "echo db >>order; exit" TERM; echo up; sleep 99 & wait')sh");
  start("b", R"sh(-n api --after-ready db --grace 60 \
    -c 'trap "touch flushing; gate flushed; echo api >>order; exit" TERM; echo up; sleep 99 & wait')sh");
  CHECK(out("printed $b up; bg-kill " + stop +
            " & eventually test -e flushing; alive $(field $a pid); release flushed; wait $!; "
            "xargs <order") == "api db");
}

}  // namespace bg::test
