#include <unistd.h>

#include "tests/support/sandbox.hpp"

namespace bg::test {

TEST_CASE_METHOD(Sandbox, "the store is private under any umask, and holds no environment") {
  out("umask 0; SECRET=hunter2 BG_ON_COMPLETE=': hunter2' bg-run -w true; eventually is last "
      "notified true");
  CHECK(
      out("test -s $BG_HOME/tasks.db; exits 1 grep -rl hunter2 $BG_HOME; find $BG_HOME -perm /077")
          .empty());
  CHECK(out("umask 777; export BG_HOME=$PWD/a/b; bg-run -w true; find a -printf '%y %m\\n' | sort "
            "-u") == "d 700\nf 600");
}

TEST_CASE_METHOD(Sandbox, "the store is found through BG_HOME, XDG_STATE_HOME or HOME") {
  const std::string where = " bg-run -w -c 'echo ${BG_HOME#$HOME}'";
  CHECK(out("BG_HOME=relative/" + where) == "/work/relative");
  CHECK(out("BG_HOME= XDG_STATE_HOME=$HOME/state" + where) == "/state/bg");
  CHECK(out("unset BG_HOME;" + where) == "/.local/state/bg");
  CHECK_THAT(err(125, "unset BG_HOME HOME; bg-run true"), contains("BG_HOME"));
}

TEST_CASE_METHOD(Sandbox, "reading a store that does not exist creates nothing") {
  CHECK(out("bg-status --json") == R"({"tasks":[]})");
  CHECK_THAT(err(0, "bg-status"), contains("bg-run"));
  CHECK(code("bg-inbox; bg-wait --all; bg-queue; bg-clean --all; bg-kill --all --owner x") == 0);
  CHECK(code("bg-logs last") == 1);
  CHECK(code("bg-inbox --wait -t 10ms") == 75);
  CHECK(code("test -e $BG_HOME") == 1);
}

TEST_CASE_METHOD(Sandbox, "racing first launches apply the migrations once") {
  CHECK(out(R"sh(for round in {1..10}; do
      export BG_HOME=$PWD/$round
      for i in {1..8}; do exits 0 bg-run true & exits 0 bg-status & done >/dev/null 2>>errors; wait
      bg-wait --all; sql 'SELECT count(*) FROM tasks WHERE exit_code = 0'
    done | sort -u; sed '/bg-run COMMAND/d' errors)sh") == "8");
}

TEST_CASE_METHOD(Sandbox, "a store of another user is refused") {
  set("BG_HOME",
      geteuid() == 0 ? out("mkdir theirs; chown 12345 theirs; echo $PWD/theirs") : "/usr");
  CHECK_THAT(err(125, "bg-run true"), contains("another user") && contains("BG_HOME"));
  CHECK_THAT(err(1, "bg-status"), contains("another user"));
}

TEST_CASE_METHOD(Sandbox, "a read-only client reads an idle store, with its log or without") {
  const std::string id = finish("a", "true");
  const std::string read = "sqlite3 -readonly $BG_HOME/tasks.db 'SELECT id FROM task_summary';";
  out("eventually not pgrep -f \"^bg-supervisor $a\"; cksum $BG_HOME/tasks.db{,-wal} >before");
  CHECK(out(read + "cksum $BG_HOME/tasks.db{,-wal} | diff before -") == id);
  out("flock $BG_HOME/locks/writer sqlite3 $BG_HOME/tasks.db \"UPDATE tasks SET name = 'new'\"");
  CHECK(out("test ! -e $BG_HOME/tasks.db-wal;" + read + "field $a name") == id + "\nnew");
}

TEST_CASE_METHOD(Sandbox, "constraints make a contradictory row impossible") {
  finish("a", "true");
  start("b", "--no-notify sleep 99");
  const auto refused = [&](const std::string& task, const std::string& change) {
    return sh("sql \"UPDATE tasks SET " + change + " WHERE id = '$" + task + "'\"")
               .err.find("CHECK") != std::string::npos;
  };
  for (const char* change :
       {"status = 'paused'", "status = 'failed'", "status = 'running'", "exit_code = 1",
        "exit_code = NULL", "reason = NULL", "reason = 'user'", "end_time = NULL",
        "phase = 'active'", "error = 'x'", "signal = 'SIGHUP'", "notified = 1", "persist = 2",
        "bytes_written = -1"}) {
    INFO(change);
    CHECK(refused("a", change));
  }
  for (const char* change :
       {"phase = NULL", "phase = 'idle'", "exit_code = 0", "end_time = 1", "notified = 1"}) {
    INFO(change);
    CHECK(refused("b", change));
  }
  CHECK_FALSE(refused("a", "name = 'renamed'"));
}

TEST_CASE_METHOD(Sandbox, "the write-ahead log stays short") {
  out("for i in {1..150}; do bg-run true; done; bg-wait --all", 5min);
  CHECK(std::stoi(out("stat -c %s $BG_HOME/tasks.db-wal")) < 1024 * 1024);
}

TEST_CASE_METHOD(Sandbox,
                 "a task goes on when its store is deleted, and its supervisor then ends") {
  start("a", "-c 'gate go; echo done >proof'");
  CHECK(out("pid=$(field $a supervisorPid); rm -r $BG_HOME; release go; eventually not alive $pid; "
            "cat proof; test ! -e $BG_HOME") == "done");
}

TEST_CASE_METHOD(Sandbox, "deleting a store ends the tasks that wait, and none of them starts") {
  // Supervisors notice the deletion as it goes on, and a file that one writes makes rm fail.
  CHECK(out(R"sh(bg-queue q --pause
    queued=$(bg-run -q q touch ran); after=$(bg-run --after $queued touch ran)
    delayed=$(bg-run --delay 1d touch ran); retried=$(bg-run --retries 1 -c 'echo >>tries; gate go 1')
    pids=$(bg-status --field supervisorPid $queued $after $delayed $retried)
    eventually rm -r $BG_HOME; bg-run --wait true; release go
    for pid in $pids; do eventually not alive $pid; done; ls; wc -l <tries)sh") == "tries\n1");
}

TEST_CASE_METHOD(Sandbox, "reading a copy of a store kills none of the original's tasks") {
  start("a", "gate go");
  CHECK(out("cp -a $BG_HOME copy; BG_HOME=copy field $a reason; release go; bg-wait $a") == "lost");
}

TEST_CASE_METHOD(Sandbox, "clean deletes finished tasks and their files, never a running one") {
  const std::string running = start("running", "sleep 99");
  const std::string failed = finish("failed", "--owner other --no-notify false");
  out("exits 1 bg-wait --owner other $failed");
  out("echo in | bg-run -w --stdin - --rotate --max-output 1k -c 'seq 9999; echo r "
      ">$BG_RESULT_FILE' >/dev/null; touch $BG_HOME/output/$failed.readers");
  CHECK(out("bg-clean --all --status failed --dry-run") == failed);
  CHECK(out("bg-status --ids | wc -l") == "3");
  CHECK_THAT(err(1, "bg-clean $running"), contains("running"));
  CHECK(code("bg-clean") == 2);
  CHECK(out("bg-clean --all --owner other; bg-status --ids | wc -l") == "2");
  CHECK(out("bg-clean --older-than 1h; bg-status --ids | wc -l") == "2");
  CHECK(out("bg-clean --older-than 0; bg-status --ids; ls $BG_HOME/output; sql 'SELECT count(*) "
            "FROM results'") == running + '\n' + running + ".output\n0");
}

TEST_CASE_METHOD(Sandbox, "clean spares pending notifications unless forced") {
  const std::string id = finish("a", "true");
  CHECK_THAT(err(0, "bg-clean --all"), contains("Spared 1 task"));
  CHECK(out("bg-status --ids") == id);
  CHECK(out("bg-clean --all --force; bg-status --json") == R"({"tasks":[]})");
}

TEST_CASE_METHOD(Sandbox, "no other owner's cleaning makes a wait for all succeed") {
  set("how", GENERATE("--all", "--older-than 0", "--keep 0", "--all --owner script"));
  finish("quiet", "--owner script --no-notify -c 'exit 3'");
  finish("hooked", "--owner script --on-failure true false");
  finish("good", "--owner script --no-notify true");
  start("killed", "--owner script --no-notify sleep 99");
  out("bg-kill $killed; eventually is $hooked notified true");
  CHECK_THAT(err(0, "bg-clean $how"), contains("Deleted 1 task") && contains("Spared 3 failures"));
  CHECK(out("exits 3 bg-wait --all --owner script; bg-clean $how; bg-status --all --ids").empty());
}

TEST_CASE_METHOD(Sandbox, "failures that nobody collects do not stay for ever") {
  finish("own", "--no-notify false");
  finish("old", "--owner gone --no-notify false");
  finish("named", "--owner gone --no-notify false");
  const std::string recent = finish("recent", "--owner gone --no-notify false");
  CHECK(out(R"sh(sql "UPDATE tasks SET end_time = end_time - 31 * 86400000 WHERE id = '$old'
      " "UPDATE tasks SET end_time = end_time - 29 * 86400000 WHERE id = '$recent'"
    bg-clean $named; bg-clean --all; bg-status --all --ids)sh") == recent);
  CHECK(out("bg-clean --all --force; bg-status --all --ids").empty());
}

TEST_CASE_METHOD(Sandbox, "clean --keep leaves a failure that nobody has heard of") {
  finish("rare", "-n rare false");
  finish("first", "-n often --no-notify false");
  finish("second", "-n often --no-notify false");
  finish("heard", "-n heard --on-failure true false");
  finish("good", "-n good true");
  const std::string clean = "; bg-clean --keep 1; bg-status --all --field name | xargs";
  CHECK(out("eventually is $heard notified true" + clean) == "good often often rare");
  CHECK(out("sql 'UPDATE tasks SET end_time = end_time - 99 * 86400000'" + clean) ==
        "good often rare");
  CHECK(out("bg-inbox >/dev/null" + clean) == "good often");
}

TEST_CASE_METHOD(Sandbox, "clean gives the database's space back, and sweeps old orphans") {
  out("bg-run -w -c 'head -c 8M /dev/urandom >$BG_RESULT_FILE'; cd $BG_HOME/output; touch "
      "b00000001.output; touch -d yesterday b00000002.output");
  CHECK(std::stoi(out("du -sk $BG_HOME")) > 8000);
  CHECK(std::stoi(out("bg-clean --all; du -sk $BG_HOME")) < 500);
  CHECK(out("ls $BG_HOME/output") == "b00000001.output");
}

TEST_CASE_METHOD(
    Sandbox, "clean applies its filters to named tasks, and counts the notifications it takes") {
  finish("a", "--owner alice true");
  CHECK_THAT(err(0, "bg-clean --owner bob $a"), contains("stays"));
  CHECK(err(0, "bg-status --all --status killed") == "No task matches.\n");
  CHECK_THAT(err(0, "bg-clean --older-than 0"), contains("1 pending notification"));
}

}  // namespace bg::test
