#include "tests/support/sandbox.hpp"

namespace bg::test {

TEST_CASE_METHOD(Sandbox, "a queue of 2 runs 20 tasks in order, never 3 at once") {
  out(R"sh(for i in {1..20}; do bg-run -q q -j 2 -c "echo + >>events; gate $i; echo - >>events"; done)sh");
  CHECK(out("bg-queue --json") ==
        R"({"queues":[{"name":"q","jobs":2,"paused":false,"active":2,"waiting":18}]})");
  CHECK_THAT(out("bg-status"), contains("running (waiting)") && contains("queue q"));
  out("for i in {1..19..2}; do release $((i + 1)) $i; done; bg-wait --all");
  CHECK(out("awk '{ n += $1 == \"+\" ? 1 : -1; if (n > most) most = n } END { print most, NR }' "
            "events") == "2 40");
  CHECK(out("sql 'SELECT count(*) FROM tasks a, tasks b WHERE a.seq < b.seq AND a.start_time > "
            "b.start_time'") == "0");
}

TEST_CASE_METHOD(Sandbox, "a queue takes higher priorities first, and can be paused and widened") {
  out(R"sh(bg-queue q --pause
    for job in a:0 b:5 c:-1 d:5 e:0; do bg-run -q q --priority ${job#*:} -c "printf ${job%:*} >>order"; done)sh");
  CHECK_THAT(out("bg-status last"), contains("queue q (paused)"));
  CHECK(out("bg-queue q --resume; bg-wait --all; cat order") == "bdaec");
  out("for i in 1 2 3; do bg-run -q q gate $i; done; bg-queue q --jobs 3; release 3 2 1");
  CHECK_THAT(err(1, "bg-queue nothing"), contains("Unknown queue"));
  CHECK(code("bg-queue q --jobs 0%") == 2);
  CHECK(code("bg-wait --all; bg-run -q q no-such-program") == 127);
}

TEST_CASE_METHOD(Sandbox, "a queue is deleted only when idle, and never made by a slip") {
  start("a", "-q builds -j 3 gate go");
  CHECK_THAT(err(1, "bg-queue biulds --resume"), contains("Unknown queue: biulds"));
  CHECK_THAT(err(1, "bg-queue biulds --delete"), contains("Unknown queue: biulds"));
  CHECK_THAT(err(1, "bg-queue builds --delete"), contains("run or wait"));
  CHECK(out("bg-queue --names") == "builds");
  CHECK(out("release go; bg-wait $a; bg-queue builds --delete; bg-queue --names; field $a queue") ==
        "builds");
  CHECK(out("bg-run -w -q builds true; bg-queue --json | jq '.queues[].jobs'") == "1");
}

TEST_CASE_METHOD(Sandbox, "a completion wakes no waiting task but the one that starts") {
  out(R"sh(for i in {1..10}; do bg-run -q q -j 2 gate $i; done >ids
    for id in $(tail -6 ids); do field $id supervisorPid; done >sleepers
    for pid in $(cat sleepers); do eventually asleep $pid; done)sh");
  const std::string counts = "for pid in $(cat sleepers); do switches $pid; done";
  const std::string before = out(counts);
  out("release 2 1; for id in $(sed -n 3,4p ids); do eventually row $id phase active; done");
  CHECK(out(counts) == before);
}

TEST_CASE_METHOD(Sandbox, "a queue goes on by itself when supervisors are killed") {
  // No bg command runs after the loss: the last task's file is the only evidence.
  const std::string last = "bg-run -q q touch went-on >/dev/null; ";
  const std::string proof = "; eventually test -e went-on";
  SECTION("the running one") {
    start("a", "-q q -c 'sleep 99 & echo $! >child; wait'");
    CHECK(out(last + "eventually test -s child; lose $a" + proof + "; survivors $(cat child)")
              .empty());
  }
  SECTION("a waiting one") {
    start("a", "-q q gate go");
    start("b", "-q q touch never");
    CHECK(out(last + "lose $b; release go" + proof + "; ls") == "went-on");
  }
  SECTION("many at once") {
    out("for i in {1..6}; do bg-run -q q -j 2 sleep 99; done");
    out("pids=$(sql 'SELECT supervisor_pid FROM tasks'); " + last + "kill -KILL $pids" + proof);
  }
  SECTION("the older of two running") {
    start("a", "-q q -j 2 sleep 99");
    start("b", "-q q sleep 99");
    out(last + "lose $a" + proof);
  }
  SECTION("the newest, which overtook the others") {
    start("a", "-q q gate go");
    out(last);
    start("b", "-q q --priority 9 sleep 99");
    out("release go; eventually row $b phase active; lose $b" + proof);
  }
  SECTION("the newest, which started while an older one was blocked") {
    start("a", "gate go");
    out("bg-run -q q --after $a touch went-on");
    start("b", "-q q sleep 99");
    out("release go; ended $a; lose $b" + proof);
  }
}

TEST_CASE_METHOD(Sandbox,
                 "property: a queue with random priorities, kills and losses always drains") {
  set("seed", std::to_string(GENERATE(1, 2, 3)));
  CHECK(out(R"sh(RANDOM=$seed; bg-queue q --pause --jobs $((1 + RANDOM % 3))
    for i in {1..30}; do bg-run -q q --priority $((RANDOM % 3)) sleep 0.0$((RANDOM % 3)) >>ids; done
    mapfile -t pids < <(sql 'SELECT supervisor_pid FROM tasks')
    bg-run -q q --priority -1 touch drained >/dev/null; bg-queue q --resume
    signals=(KILL KILL TERM)
    for i in {1..15}; do  # pkill exits 1 if that supervisor has already gone.
      pkill -${signals[RANDOM % 3]} -s ${pids[RANDOM % 30]} -x bg-supervisor || (($? == 1))
    done
    eventually test -e drained; ended $(cat ids); sql 'PRAGMA integrity_check')sh") == "ok");
}

TEST_CASE_METHOD(Sandbox, "a waiting task that is killed never starts") {
  start("a", "-q q sleep 99");
  start("b", "-q q touch ran");
  start("c", "--delay 1h touch ran");
  CHECK(out("bg-kill $b $c; field $b status startTime pid attempt") == "killed null null 0");
  out("for i in {1..10}; do bg-run -q q touch ran; bg-run -q q --after last touch ran; done");
  CHECK(out("bg-kill --queue q; ls; bg-status --all --field reason | sort -u") == "user");
}

TEST_CASE_METHOD(Sandbox, "a task starts after all its dependencies have completed") {
  const std::string a = start("a", "gate a");
  const std::string b = start("b", "gate b");
  start("c", "--after $a --after ${b:0:8} --after $a true");
  CHECK(out("field $c phase after") == "waiting [\"" + a + "\",\"" + b + "\"]");
  CHECK_THAT(out("release a; ended $a; bg-clean $a; bg-status $c"),
             contains("waiting       after " + b + '\n'));
  CHECK(code("release b; bg-wait $c; bg-run -w --after $c true") == 0);
  CHECK_THAT(err(125, "bg-run --after bzz true"), contains("Unknown background task ID"));
  CHECK(code("for i in {1..50}; do after+=\" --after $(bg-run -q q true)\"; done; bg-run -w $after "
             "true") == 0);
}

TEST_CASE_METHOD(Sandbox, "a failed dependency stops all that follows it") {
  start("a", "sleep 99");
  const std::string b = start("b", "gate b 1");
  start("c", "--after $a --after $b touch ran");
  start("d", "--after $c --retries 3 touch ran");
  CHECK(out("release b; exits 1 bg-wait $d; field $c status reason startTime; field $d reason; "
            "ls") == "failed dependency null\ndependency");
  CHECK_THAT(out("field $c error"), contains(b));
  CHECK_THAT(err(0, "bg-run --after $b touch ran"), contains("Never started"));
  start("e", "--after $a touch ran");
  CHECK(out("lose $a; eventually row $e reason dependency; ls; field $e startTime") == "null");
}

TEST_CASE_METHOD(Sandbox, "the loss of any dependency is noticed at once, however many there are") {
  // With 128 descriptors, 32 are watched through their lifelines and the others through inotify.
  out("for n in {1..40}; do echo --after=$(bg-run sleep 99); done >after");
  for (const std::string line : {"40", "1"}) {
    set("line", line);
    CHECK(out(R"sh(b=$(ulimit -n 128; bg-run $(head -n $line after) touch ran)
      eventually asleep $(field $b supervisorPid); lose $(sed -n "${line}s/.*=//p" after)
      eventually row $b reason dependency; ls)sh") == "after");
  }
}

TEST_CASE_METHOD(Sandbox, "a delayed task holds no slot, and its timeout counts from its start") {
  start("later", "-q q --delay 1h true");
  CHECK_THAT(out("bg-status $later"), contains("delay, "));
  CHECK(code("bg-run -w -q q --delay 3.2s -t 3s true") == 0);
  CHECK(std::stoi(out("sql 'SELECT start_time - create_time FROM tasks WHERE exit_code = 0'")) >=
        3200);
}

TEST_CASE_METHOD(Sandbox, "launches with one key share one task") {
  CHECK(
      out(R"sh(for i in {1..20}; do exits 0 bg-run --owner $i --key k -c 'echo >>ran; echo up; gate go 3' & done >ids; wait
    sort -u ids | wc -l; wc -l <ids; printed $(head -1 ids) up; wc -l <ran; ls $BG_HOME/output | wc -l)sh") ==
      "1\n20\n1\n1");
  CHECK(code("bg-run -w --key k true >seen & eventually test -s seen; release go; wait $!") == 3);
  const std::string second = start("a", "--key k sleep 99");
  out("lose $a");
  CHECK(start("b", "--key k true") != second);
}

TEST_CASE_METHOD(Sandbox, "retries keep one id, one log and one notification") {
  finish("a", R"sh(--retries 3 -c 'echo >>tries; n=$(wc -l <tries); echo try $n; test $n = 3')sh");
  CHECK(out("field $a status attempt error; bg-logs $a; bg-inbox | wc -l") ==
        "completed 3 null\ntry 1\ntry 2\ntry 3\n1");
  CHECK(out("exits 124 bg-run -w --retries 1 -t 100ms sleep 99; field last attempt") == "2");
  CHECK(out("exits 134 bg-run -w --retries 2 -c 'kill -ABRT $$'; field last reason attempt") ==
        "signaled 3");
  CHECK_THAT(err(4, "bg-run -w --retries 2 -c 'exit 4'"), contains("at attempt 3 (Exited"));
  CHECK(out("exits 127 bg-run -w --retries 2 no-such-program; field last attempt") == "1");
  start(
      "b",
      "--retries 9 --retry-delay 1h -c 'setsid sleep 99 >/dev/null 2>&1 & echo $! >daemon; false'");
  CHECK_THAT(out("eventually is $b phase waiting; bg-status"), contains("retry after attempt 1"));
  CHECK(out("bg-kill $b; field $b status attempt; survivors $(cat daemon)") == "killed 1");
}

TEST_CASE_METHOD(Sandbox,
                 "rerun repeats the bytes, the directory and the options in today's environment") {
  out("mkdir $'d\\xff'; echo input >in");
  finish("a", R"sh(-C $'d\xff' -n again -t 1m -q q -e GIVEN=g --stdin - \
    sh -c 'echo "$1" ${PWD##*/} $GIVEN $TODAY $(cat)' - $'\xfe x' <in)sh");
  CHECK(out("rm in; TODAY=t bg-run -w --rerun $a") == "\xfe x d\xff g t input");
  CHECK(out("field last name timeoutSeconds queue; bg-logs $a") ==
        "again 60 q\n\xfe x d\xff g input");
  CHECK(out("bg-clean $a; bg-run -w --rerun last -n renamed -e GIVEN=h; field last name") ==
        "\xfe x d\xff h input\nrenamed");
  finish("failed", "false");
  finish("b", "--after $failed true");
  CHECK_THAT(err(1, "bg-run -w --rerun $b"), contains("--no-after"));
  CHECK_THAT(err(125, "bg-clean $failed; bg-run --rerun $b"),
             contains("cleaned away") && contains("--no-after"));
  CHECK(code("bg-run -w --rerun $b --no-after") == 0);
}

TEST_CASE_METHOD(Sandbox, "stdin comes from a file, a pipe or a FIFO") {
  CHECK(out("echo file >in; exits 1 bg-run -w -C / --stdin in --retries 1 -c 'cat; false'") ==
        "file\nfile");
  CHECK(out("bg-run -w --stdin <(echo substituted) cat") == "substituted");
  CHECK(out("head -c 3000000 /dev/zero | bg-run --delay 10ms --stdin - wc -c >/dev/null; bg-logs "
            "-f last") == "3000000");
  CHECK(out("mkfifo live; id=$(bg-run --stdin live cat); echo typed >live; bg-logs -f $id") ==
        "typed");
  CHECK(out("id=$(bg-run -c 'gate go; echo made >later'); release go & bg-run -w --after $id "
            "--stdin later cat") == "made");
  CHECK_THAT(err(125, "bg-run --stdin missing cat"), contains("missing: No such file"));
}

TEST_CASE_METHOD(Sandbox, "a pty defeats buffering, so a wait for output returns") {
  start(
      "a",
      R"sh(--pty python3 -c 'import time; print("starting"); print("listening on 80"); time.sleep(99)')sh");
  CHECK(out("bg-wait --for-output 'listen(ing)? on [0-9]+$' $a") == "listening on 80");
  CHECK(out("bg-wait --for-output ^start $a; bg-logs $a") == "starting\nstarting\nlistening on 80");
  CHECK(code("bg-wait -t 50ms --for-output never $a") == 75);
  CHECK_THAT(err(125, "bg-wait --for-output '(' $a"), contains("regular expression"));
  CHECK(code("bg-run -w --pty seq 50000 | cmp - <(seq 50000)") == 0);
}

TEST_CASE_METHOD(Sandbox,
                 "a wait for output sees an unfinished line, and fails if the task ends first") {
  start("a", R"sh(-c 'printf "\0Pass"; gate more; printf "word: "; gate end')sh");
  CHECK(code("bg-wait --for-output Password: $a & eventually asleep $!; release more; wait $!") ==
        0);
  CHECK_THAT(err(1, "release end & bg-wait --for-output ready $a"), contains("No line matched"));
  CHECK(out("bg-wait --for-output Password $a >/dev/null; field $a notified") == "false");
}

TEST_CASE_METHOD(Sandbox, "a wait for output takes no read boundary for the end of a line") {
  finish("a", "-c 'printf \"%065528d\\nport 8080\\n\" 0; seq 3000000'");
  CHECK(code("bg-wait --for-output '^port 80$' $a") == 1);
  CHECK(code("bg-wait -t 0 --for-output never $a") == 75);
}

TEST_CASE_METHOD(Sandbox, "a wait for output matches a line as it is shown") {
  finish("a", R"(printf '\033[32mready\033[0m on 80\n10%%\rdone\r\ncaf\351 is open\n')");
  CHECK(out("bg-wait --for-output 'ready on [0-9]+$' $a") == "ready on 80");
  CHECK(out("bg-wait --for-output '^done$' $a") == "done");
  CHECK(out("bg-wait --for-output 'caf.* open' $a") == "caf\uFFFD is open");
  CHECK(code(R"(bg-wait --for-output '(?i)READY on \d+' $a)") == 0);
  CHECK(code(R"(bg-wait --for-output 'C:\\dir' $a)") == 1);
}

}  // namespace bg::test
