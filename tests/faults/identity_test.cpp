#include "tests/faults/faulty.hpp"

namespace bg::test {

TEST_CASE_METHOD(
    Faulty, "a recorded pid that another process now has proves nothing, and is not signalled") {
  start("a", "sleep 99");
  CHECK(
      out(R"sh(lose $a; setsid sh -c 'sleep 99 & echo $$ $! >strangers; wait' & eventually test -s strangers
    read -r leader member <strangers
    sql "UPDATE tasks SET pid = $leader, supervisor_pid = $leader"
    exits 1 bg-kill -s KILL $a; exits 1 bg-kill $a; field $a reason; survivors $leader $member | wc -l)sh") ==
      "lost\n2");
}

TEST_CASE_METHOD(Faulty, "a lost task's process is found with nothing left but its session") {
  SKIP_UNLESS(code("test -e /proc/self/autogroup") == 0, "this kernel has no autogroups");
  const std::string options = GENERATE("", "--pty");
  start("a", options + " -c 'env -i sh -c \"echo \\$\\$ >bare; exec sleep 99\" >log 2>&1; true'");
  CHECK(out("eventually test -s bare; lose $a; field $a reason; survivors $(<bare)") == "lost");
}

TEST_CASE_METHOD(Faulty, "a lost task's process is found though it is born during the search") {
  SKIP_UNLESS(canTrace(), "strace cannot trace here");
  start("a",
        R"sh(bash -c '(echo $BASHPID >parent; gate fork; sleep 99 & echo $! >child) & wait')sh");
  // bg-status is stopped once it has listed /proc. All that it listed of the task then ends.
  CHECK(out(R"sh(eventually test -s parent; lose $a
    strace -D -o trace -P /proc -e inject=getdents64:signal=STOP:when=2 bg-status --field reason $a &
    eventually grep -q 'stopped by SIGSTOP' trace
    release fork; eventually not alive $(<parent); alive $(<child)
    kill -CONT $!; wait $!; survivors $(<child))sh") == "lost");
}

TEST_CASE_METHOD(Faulty,
                 "after a restart a task is lost, and no process is taken for its remains") {
  start("a", "-c 'sleep 99 & echo $! >lookalike; echo ready; wait'");
  CHECK(out(R"sh(printed $a ready; lose $a; sql "UPDATE tasks SET boot_id = 'an earlier boot'"
    field $a status reason error; survivors $(cat lookalike) | wc -l)sh") ==
        "failed lost Lost: the machine restarted\n1");
}

TEST_CASE_METHOD(Faulty, "a process that will not die is named after a bounded wait") {
  SKIP_UNLESS(canTrace(), "strace cannot trace here");
  // With its first signal, a supervisor only checks that it has the call.
  set("SUPERVISOR_FAULT",
      "-e inject=kill:error=EPERM -e inject=pidfd_send_signal:error=EPERM:when=2+");
  set("a", out("traced_supervisors; bg-run --grace 0 sleep 99"));
  const std::string pid = out("field $a pid");
  CHECK_THAT(err(1, "bg-kill $a"), contains("process " + pid + " (sleep) would not die"));
  CHECK(out("field $a status") == "killed");
}

TEST_CASE_METHOD(Faulty, "a jump of the wall clock moves no deadline and no order") {
  // A test may not set the clock. To bg, its jumping back a day is every stored time being a day
  // ahead.
  const std::string before = finish("before", "true");
  const std::string across = start("across", "gate go");
  start("delayed", "--no-notify --delay 2s -t 100ms sleep 99");
  out(R"sh(sql 'UPDATE tasks SET create_time = create_time + 864e5, start_time = start_time + 864e5,
    end_time = end_time + 864e5, not_before = not_before + 864e5')sh");
  CHECK(out("bg-status $across | grep 'run time'") == "run time      0ms");
  CHECK(code("bg-wait $delayed") == 124);
  CHECK(out("release go; ended $across; bg-status --ids | head -1") == across);
  CHECK(out("bg-inbox | cut -c-9") == before + '\n' + across);
  CHECK(out("sql 'SELECT count(*) FROM task_summary WHERE duration_seconds < 0'") == "0");
}

TEST_CASE_METHOD(Faulty, "replacing the executables harms no running task") {
  out("mkdir prefix; cp $BIN/bg-{run,supervisor} prefix");
  set("outer", out("prefix/bg-run -c 'prefix/bg-run -q q gate go >inner; echo ready; sleep 99'"));
  set("next",
      out("printed $outer ready; prefix/bg-run -q q --on-complete 'touch hooked' echo next"));
  CHECK(out("install $BIN/bg-{run,supervisor} prefix; bg-kill $outer; release go; bg-wait $(cat "
            "inner) $next; bg-logs $next; eventually test -e hooked") == "next");
}

TEST_CASE_METHOD(Faulty, "a store of schema version 1 opens whole") {
  out("cp -r $SOURCE/tests/fixtures/store-v1 $BG_HOME; chmod -R u+w $BG_HOME");
  CHECK(out("bg-status --all --ids | wc -l") ==
        out("jq '.tasks | length' $BG_HOME/snapshots.json"));
  // Later releases may add keys. They may not drop or change one.
  CHECK(out(R"sh(bg-status --all --json | jq -r --slurpfile was $BG_HOME/snapshots.json '
    [.tasks, $was[0].tasks] | transpose[] | .[0] as $now | .[1] | to_entries[]
    | select($now[.key] != .value) | "\($now.name): \(.key)"')sh")
            .empty());
  const auto id = [](const std::string& name) { return " $(bg-status --ids --name " + name + ")"; };
  CHECK(out("bg-result" + id("result")) == "the answer");
  CHECK(out("bg-logs --json" + id("rotated") + " | jq -c '[.nextOffset, .text[-5:]]'") ==
        R"([3893,"1000\n"])");
  CHECK(out("field" + id("interrupted") + " status reason") == "failed lost");
  CHECK(out("bg-inbox --owner ci | cut -d' ' -f2") == "\"failure\"");
  CHECK(out("bg-queue --json | jq -c '.queues[] | [.name, .jobs]'") == R"(["builds",3])");
  CHECK(out("bg-run -w --rerun" + id("bytes")) == "\xff given input");
  CHECK(out("sql 'PRAGMA integrity_check'") == "ok");
  CHECK_THAT(out(R"sh(schema() { sql 'SELECT sql FROM sqlite_master ORDER BY name'; }
    schema >migrated; export BG_HOME=$PWD/new; bg-run -w true; schema | diff - migrated; cat migrated)sh"),
             contains("CREATE TABLE tasks"));
}

}  // namespace bg::test
