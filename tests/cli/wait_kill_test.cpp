#include "tests/support/sandbox.hpp"

namespace bg::test {

TEST_CASE_METHOD(Sandbox, "wait relays the exit code, and keeps 125 for its own failures") {
  const std::string id = start("a", "-c 'exit 3'");
  CHECK_THAT(err(3, "bg-wait $a"), contains(id) && contains("Exited with code 3"));
  CHECK(err(125, "bg-wait bzz") == "bg-wait: Unknown background task ID: bzz\n");
  CHECK(err(125, "bg-wait") == "bg-wait: Task ID is required\n");
  CHECK(code("bg-wait --bogus") == 125);
}

TEST_CASE_METHOD(Sandbox, "wait waits for all, and returns the first failure in argument order") {
  start("slow", "gate go 4");
  finish("fast", "true");
  finish("failed", "false");
  CHECK(out("bg-wait $fast $slow $failed 2>named & eventually asleep $!; release go; exits 4 wait "
            "$!; wc -l <named") == "2");
  CHECK(code("bg-wait $failed $slow") == 1);
  CHECK(out("exits 4 bg-wait --json $slow $fast | jq -c '[.tasks[].exitCode]'") == "[4,0]");
}

TEST_CASE_METHOD(Sandbox, "wait for all collects each of the owner's tasks once") {
  CHECK(code("bg-wait --all") == 0);
  finish("a", "false");
  start("theirs", "--owner other sleep 99");
  start("b", "gate go");
  CHECK(code("bg-wait --all -t 10ms") == 75);
  CHECK(code("release go; bg-wait --all") == 1);
  CHECK(code("bg-wait --all") == 0);
  finish("c", "-q one -c 'exit 5'");
  finish("d", "-q two -c 'exit 6'");
  CHECK(code("bg-wait --all --queue two") == 6);
  CHECK(code("bg-run -w bg-wait --all") == 5);
}

TEST_CASE_METHOD(Sandbox, "wait for any returns the first to end, and a timeout leaves the rest") {
  start("a", "sleep 99");
  const std::string b = start("b", "gate go 2");
  CHECK(out("release go & exits 2 bg-wait --any $a $b") == b);
  CHECK_THAT(err(75, "bg-wait -t 50ms $a"), contains("still running"));
  CHECK(out("field $a status") == "running");
}

TEST_CASE_METHOD(Sandbox, "wait shows live progress on a terminal") {
  start("a", "-c 'gate one; bg-report -p 42% -m halfway; gate two'");
  CHECK(out(R"sh(terminal 80 "bg-wait $a; echo exit \$?; sleep 99"; eventually shows running
    release one; eventually shows '42% halfway'; release two; eventually shows exit; screen | sed -n 1p)sh") ==
        "exit 0");
}

TEST_CASE_METHOD(Sandbox, "wait and follow take more tasks than they have descriptors") {
  out(R"sh(bg-queue q --pause --jobs 8; for i in {1..80}; do bg-run -q q echo $i; done >ids)sh",
      5min);
  CHECK(out(R"sh(ulimit -n 40
    bg-wait $(cat ids) 2>failures & waiter=$!
    bg-logs -f $(cat ids) >lines & follower=$!
    eventually asleep $waiter; eventually asleep $follower
    lose $(tail -1 ids); eventually row $(tail -1 ids) reason lost
    bg-queue q --resume; exits 1 wait $waiter; wait $follower; wc -l <lines; wc -l <failures)sh") ==
        "79\n1");
}

TEST_CASE_METHOD(Sandbox, "a wait notices a loss at once, and no process is left") {
  start("a", R"sh(-c 'setsid sleep 99 & a=$!; env -i sleep 99 & b=$!
    env -i sleep 99 >/dev/null 2>&1 & echo $$ $a $b $! >pids; echo ready; wait')sh");
  CHECK(out(R"sh(printed $a ready; bg-wait $a & eventually asleep $!
    lose $a; exits 1 wait $!; survivors $(cat pids); sql 'SELECT status, reason FROM tasks')sh") ==
        "failed|lost");
}

TEST_CASE_METHOD(Sandbox, "the first tool to meet a lost task records it") {
  const std::string tool =
      GENERATE("bg-status", "bg-status $a", "bg-status --status failed", "bg-logs $a", "bg-inbox",
               "exits 1 bg-kill $a", "exits 1 bg-result $a", "bg-queue", "bg-clean --all");
  INFO(tool);
  start("a", "-c 'sleep 99 & echo $! >child; echo ready; wait'");
  CHECK(out("printed $a ready; lose $a; sql 'SELECT status FROM tasks'") == "running");
  out(tool);
  CHECK(out("sql 'SELECT reason, bytes_written FROM tasks'; survivors $(cat child)") == "lost|6");
}

TEST_CASE_METHOD(Sandbox, "kill leaves nothing of a task that resists") {
  start("a", R"sh(--grace 200ms bash -c 'setsid sleep 99 & a=$!
    (trap "" TERM; : >deaf; exec sleep 99) & b=$!
    sleep 99 & c=$!; kill -STOP $c
    (setsid sleep 99 >/dev/null 2>&1 & echo $! >orphan)
    eventually test -e deaf; echo $$ $a $b $c >pids; echo ready; wait')sh");
  CHECK(out("printed $a ready; bg-kill $a; survivors $(cat pids orphan); sql 'SELECT status, "
            "reason FROM tasks'") == "killed|user");
  CHECK(code("bg-wait $a") == 143);
}

TEST_CASE_METHOD(Sandbox, "kill outruns a task that keeps forking") {
  start("a",
        R"sh(-c 'trap "" TERM; echo ready; while :; do setsid sleep 99 & echo $! >>pids; done')sh");
  CHECK(out("printed $a ready; eventually test -s pids; bg-kill --grace 50ms $a; field $a error; "
            "survivors $(tail -50 "
            "pids)") == "Killed on request");
}

TEST_CASE_METHOD(Sandbox, "kill gives TERM first, and the task is killed even if it exits 0") {
  const std::string id =
      start("a", "--grace 1h -c 'trap \"echo cleaned; exit 0\" TERM; echo ready; sleep 99 & wait'");
  CHECK(out("printed $a ready; bg-kill $a; field $a status reason exitCode; bg-logs -n1 $a") ==
        "killed user null\ncleaned");
  CHECK(err(1, "bg-kill $a") == "bg-kill: Task " + id + " is killed, not running\n");
}

TEST_CASE_METHOD(Sandbox,
                 "kill shows the stopping phase, and a second kill can shorten the grace") {
  start("a", "--grace 1h -c 'trap \"\" TERM; echo ready; sleep 99'");
  CHECK(out("printed $a ready; bg-kill $a & eventually is $a phase stopping; bg-kill --grace 0 $a; "
            "wait $!; field $a signal") == "SIGKILL");
}

TEST_CASE_METHOD(Sandbox, "a signal to the supervisor is a kill") {
  for (const char* name : {"TERM", "INT", "HUP"}) {
    start("a", "sleep 99");
    CHECK(out(std::string("kill -") + name +
              " $(field $a supervisorPid); exits 143 bg-wait $a; field $a reason") == "user");
  }
  start("a", "sleep 99");
  CHECK(out("kill -STOP $(field $a supervisorPid); eventually grep -q stopped /proc/$(field $a "
            "supervisorPid)/status; bg-kill $a; field $a status") == "killed");
}

TEST_CASE_METHOD(Sandbox, "kill with a signal only sends it") {
  start("a", "gate go");
  CHECK(
      out(R"sh(pid=$(field $a pid); bg-kill -s stop $a; eventually grep -q stopped /proc/$pid/status
    field $a status; bg-kill -s SIGCONT $a; release go; bg-wait $a)sh") == "running");
  start("b", "--delay 1h true");
  CHECK_THAT(err(1, "bg-kill -s HUP $b"), contains("waiting"));
}

TEST_CASE_METHOD(Sandbox, "kill all needs a named owner and keeps to it") {
  start("a", "sleep 99");
  start("b", "--owner other sleep 99");
  CHECK_THAT(err(2, "bg-kill --all"), contains("--owner default"));
  CHECK(code("bg-kill --shutdown") == 2);
  CHECK(out("bg-run -w bg-kill --all --owner default; field $a status; field $b status; field last "
            "status") == "killed\nrunning\ncompleted");
  CHECK(out("CLAUDE_CODE_SESSION_ID=other bg-kill --all; field $b status") == "killed");
}

TEST_CASE_METHOD(Sandbox, "a pause stops every process, and never while one holds the store") {
  start("a", "-c 'while :; do sleep 9 & bg-report -m busy; kill $!; done'");
  CHECK(out(R"sh(group=$(field $a pid)
    for i in {1..40}; do
      bg-kill -s STOP $a; flock -n $BG_HOME/locks/writer true || echo locked
      ps -o stat= -p $(pgrep -d, -g $group) | sed '/^[TtZD]/d'; bg-kill -s CONT $a
    done)sh")
            .empty());
}

TEST_CASE_METHOD(Sandbox, "kill spares the daemon of a task that ran inside the killed one") {
  set("inner", "setsid sleep 99 >/dev/null 2>&1 & echo $! >daemon");
  start("a", R"sh(bash -ec 'bg-run -w -c "$inner"; eventually not alive $(field last supervisorPid)
    (BG_TASK_ID=b00000000 setsid sleep 99 & echo $! >impostor); echo ready; sleep 99')sh");
  const std::string daemon = out("printed $a ready; cat daemon");
  CHECK(out("bg-kill $a; survivors $(cat daemon impostor)") == daemon);
}

TEST_CASE_METHOD(Sandbox, "a wait keeps its answer when a finished task is cleaned meanwhile") {
  finish("a", "true");
  start("b", "gate go 3");
  CHECK(code("bg-wait $a $b & eventually asleep $!; bg-clean $a; release go; wait $!") == 3);
}

TEST_CASE_METHOD(Sandbox, "a queue that was never used is pointed out") {
  CHECK_THAT(err(0, "bg-wait -q typo"), contains("no queue named typo"));
  CHECK_THAT(err(0, "bg-kill -q typo"), contains("no queue named typo"));
  CHECK(code("bg-wait --all --for-output x") == 1);
}

TEST_CASE_METHOD(Sandbox, "a paused task is shown as paused") {
  start("a", "sleep 99");
  CHECK_THAT(err(2, "bg-kill -STOP $a"), contains("use -s STOP"));
  CHECK(out("bg-kill -s STOP $a; { bg-status; bg-status $a; } | grep -c paused") == "2");
  CHECK_THAT(out("bg-kill -s CONT $a; bg-status"), contains("running") && !contains("paused"));
}

}  // namespace bg::test
