#include "tests/support/sandbox.hpp"

namespace bg::test {

TEST_CASE_METHOD(Sandbox, "a service restarts under one ID, and notifies once at its end") {
  finish("a", "--restart On_Failure --retry-delay 1ms -c 'echo try; exit 3'");
  CHECK(out("field $a attempt exitCode restart error; bg-logs $a | wc -l; bg-inbox | wc -l") ==
        "5 3 on-failure Exited with code 3; gave up after 5 quick failures in a row\n5\n1");
  finish("b", "--restart on-failure --retry-delay 1ms -c 'mkdir once || exit 0; exit 1'");
  CHECK(out("field $b status attempt; bg-inbox --ack $b") == "completed 2");
  start("c",
        "--restart always --retry-delay 1ms -c 'echo >>runs; test $(wc -l <runs) != 7 || gate c'");
  CHECK_THAT(
      out("eventually is $c attempt 7; bg-status $c >/dev/null; bg-inbox; bg-status | grep $c"),
      contains("6 restarts") && !contains("notification"));
  CHECK(code("bg-run --restart always no-such-program") == 127);
}

TEST_CASE_METHOD(Sandbox,
                 "what an attempt leaves is stopped before the next, and a kill ends the pause") {
  start("a", "--restart always --retry-delay 1h -c 'sleep 999 & echo $! >>pids'");
  CHECK(out("eventually is $a phase waiting; survivors $(<pids); bg-restart $a | grep -c $a;"
            " eventually is $a phase waiting; bg-kill $a >/dev/null; field $a status attempt") ==
        "1\nkilled 2");
}

TEST_CASE_METHOD(Sandbox, "a service outlasts a missing program, as often as --retries says") {
  finish("a", "--restart always --retries 2 --retry-delay 1ms false");
  CHECK(out("field $a attempt error") ==
        "2 Exited with code 1; gave up after 2 quick failures in a row");
  out(R"sh(printf '#!/bin/sh\necho up; gate b\n' >job; chmod +x job)sh");
  start("b", "--restart always --retries unlimited --retry-delay 1ms ./job");
  CHECK_THAT(out("printed $b up; mv job away; release b; eventually row $b 'attempt > 7' 1;"
                 " eventually eval 'bg-status $b >shown; grep -q Cannot shown'; cat shown"),
             contains("Cannot run ./job"));
  out("mv away job; eventually eval '[[ $(bg-logs $b | grep -c up) == 2 ]]'");
}

TEST_CASE_METHOD(Sandbox, "a pool of workers is stopped by its master alone") {
  out(R"sh(cat >pool.py <<'END'
import multiprocessing, signal, subprocess
def work(line):
    line.send("up")
    line.send(line.recv())
lines = []
for _ in range(3):
    ours, its = multiprocessing.Pipe()
    multiprocessing.get_context("fork").Process(target=work, args=[its]).start()
    its.close()
    ours.recv()
    lines.append(ours)
open("left", "w").write(str(subprocess.Popen(["sleep", "999"]).pid))
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
print("up", flush=True)
signal.sigwait([signal.SIGTERM])
for line in lines:
    line.send("done")
    print(line.recv(), file=open("results", "a"), flush=True)
END
)sh");
  for (const std::string how :
       {"python3 pool.py", "-c 'python3 pool.py; echo went on'",
        "-c 'sleep 999 & python3 pool.py | cat'", "-i --pty -c 'python3 pool.py; echo went on'"}) {
    INFO(how);
    start("a", "--stop-main --grace 1h " + how);
    CHECK(out("printed $a up; bg-kill $a >/dev/null; survivors $(<left);"
              " cat results; rm results; bg-logs $a | grep 'went on' || true") ==
          "done\ndone\ndone");
  }
  start("b", "--stop-main --grace 10ms -c \"trap '' TERM; echo up; gate never; true\"");
  CHECK(out("printed $b up; bg-kill $b >/dev/null; field $b signal") == "SIGKILL");
}

TEST_CASE_METHOD(Sandbox, "readiness is that of the current attempt") {
  start(
      "a",
      R"sh(--ready 'listening on [0-9]+' -c 'echo $$ >>pids; gate up; printf "listening on 80"; gate never')sh");
  start("b", "--after-ready $a true");
  CHECK(out("exits 75 bg-wait --ready -t 50ms $a; field $a readyTime; field $b phase") ==
        "null\nwaiting");
  CHECK_THAT(out("bg-status"), contains("not ready"));
  out("release up; bg-wait --ready $a; bg-wait $b; bg-run -w --after-ready $a true");
  CHECK(out("bg-restart $a >/dev/null; field $a attempt readyTime; survivors $(head -1 pids)") ==
        "2 null");
  start("c", "--after-ready $a true");
  CHECK(out("exits 75 bg-wait --ready -t 50ms $a; field $c phase; release up; bg-wait $c;"
            " bg-wait --ready --any $a | grep -c $a") == "waiting\n1");
  CHECK_THAT(err(1, "bg-kill $a >/dev/null; bg-wait --ready $a"), contains("is not ready"));
  CHECK(out("field $(bg-run --after-ready $a true) reason") == "dependency");
}

TEST_CASE_METHOD(Sandbox, "a task that ends unready fails those that wait for its readiness") {
  start("a", "--ready up gate a");
  start("b", "--after-ready $a true");
  CHECK_THAT(out("release a; exits 1 bg-wait --ready $a; ended $b; field $b error"),
             contains("ended before it was ready"));
  start("c", "--hold --ready '^up$' printf up");
  start("d", "--after-ready $c true");
  out("bg-edit $c --release; bg-wait --ready $c; bg-wait $d");
  CHECK_THAT(err(125, "bg-wait --ready $d"), contains("without --ready"));
  CHECK_THAT(err(125, "bg-run --after-ready $d true"), contains("without --ready"));
}

TEST_CASE_METHOD(Sandbox, "a ready script is tried until it passes, and no longer") {
  start(
      "a",
      R"sh(-e WORD=x --ready-cmd 'echo $WORD $BG_PID >>tries; test $(wc -l <tries) = 3' sleep 999)sh");
  CHECK(out(R"sh(bg-wait --ready $a; pid=$(field $a supervisorPid); eventually asleep $pid
    pgrep -P $pid | wc -l; grep -cx "x $(field $a pid)" tries)sh") == "1\n3");
  CHECK(out("exits 124 bg-run -w --ready-timeout 1s --ready-cmd 'echo refused; exit 2' sleep 999;"
            " field last error") == "Not ready after 1s; --ready-cmd: Exited with code 2: refused");
  start("b", "--ready-cmd 'echo $$ >probe; exec sleep 999' gate b");
  out("eventually test -s probe; release b; bg-wait $b; eventually not alive $(<probe)");
}

TEST_CASE_METHOD(Sandbox, "a service is asked to end in its own way, and KILL still follows") {
  set("server", R"sh(for s in INT TERM USR1; do trap "echo $s; exit" $s; done
    (trap '' USR1; echo up; exec sleep 999) & while :; do wait; done)sh");
  const auto stopped = [&](const std::string& options) {
    return out("id=$(bg-run --grace 1h --ready up " + options +
               " -c \"$server\"); bg-wait --ready $id; bg-kill $id >/dev/null; bg-logs -n 1 $id");
  };
  CHECK(stopped("--stop-signal int") == "INT");
  CHECK(stopped("--stop-cmd 'kill -USR1 $BG_PID'") == "USR1");
  CHECK(stopped("--stop-cmd 'echo no >&2; false' --stop-signal INT") == "INT");
  CHECK_THAT(out("cat $BG_HOME/bg.log"),
             contains("--stop-cmd script failed: Exited with code 1: no"));
  start("a", "--grace 50ms --stop-cmd 'sleep 999' sleep 999");
  CHECK(out("bg-kill $a >/dev/null; field $a status signal") == "killed SIGKILL");
}

TEST_CASE_METHOD(Sandbox, "a service's scripts get its slot, its variables and its result file") {
  out(R"sh(bg-queue gpu --slots a --slot-env GPU
      echo 'echo "$BG_SLOT $GPU $OWN $BG_RESULT_FILE" >"$1"' >note)sh");
  start("a",
        "-q gpu --env OWN=x --ready-cmd 'test -s command && sh note ready' "
        "--stop-cmd 'sh note stop; kill $BG_PID' -c 'sh note command; gate never'");
  out("bg-wait --ready $a; bg-kill $a");
  CHECK_THAT(out("cat command"), contains("a a x /"));
  CHECK(out("cat ready") == out("cat command"));
  CHECK(out("cat stop") == out("cat command"));
}

TEST_CASE_METHOD(Sandbox, "a durable service comes back, and is not ready meanwhile") {
  start("a", "--durable --restart on-failure --ready up -c 'echo up; gate never'");
  CHECK(out("bg-wait --ready $a; power_cut TERM; field $a status readyTime; bg-wait --ready $a;"
            " field $a attempt") == "running null\n2");
}

TEST_CASE_METHOD(Sandbox, "options of a service that cannot work are refused by name") {
  const auto [options, cause] = GENERATE(table<std::string, std::string>({
      {"--restart sometimes", "on-failure, always"},
      {"--ready-timeout 1s", "needs --ready"},
      {"--ready ''", "empty"},
      {"--ready '('", "regular expression"},
      {"--ready '(a)\\1'", "back-reference"},
      {"--each /dev/null --restart always", "--restart cannot go with --each"},
      {"--slurm --stop-cmd true", "--stop-cmd cannot go with --slurm"},
  }));
  CHECK_THAT(err(125, "bg-run " + options + " true"), contains(cause));
  CHECK(out("bg-status --all --ids; echo none") == "none");
}

}  // namespace bg::test
