#include "tests/faults/faulty.hpp"

namespace bg::test {

TEST_CASE_METHOD(Faulty, "tasks and their waiters follow a store that is moved") {
  start("a", "-q q --rotate --max-output 1k -c 'gate go; seq 9999'");
  set("b", out("echo input | bg-run -q q --stdin - -c 'cat; echo ${BG_HOME##*/}'"));
  set("batch", out("seq 3 | bg-run --each - -j 1 -c 'echo item; gate item$1'"));
  CHECK(out(R"sh(printed $batch item; bg-wait $a $b $batch & waiter=$!; eventually asleep $waiter
    old=$BG_HOME; mv $BG_HOME moved; other=$(bg-run true); export BG_HOME=$PWD/moved
    release go item1 item2 item3; wait $waiter; bg-logs $a | tail -1; bg-logs $b; field $batch status; bg-store check >&2
    export BG_HOME=$old; bg-wait $other; bg-status --ids | wc -l; bg-store check >&2)sh") ==
        "9999\ninput\nmoved\ncompleted\n1");
}

TEST_CASE_METHOD(Faulty, "a task that ends while its store is away is recorded truly") {
  start("a", "gate go");
  CHECK(out(R"sh(pid=$(field $a supervisorPid); mv $BG_HOME away; release go
    eventually not alive $pid; mv -T away $BG_HOME; field $a status)sh") == "completed");
}

TEST_CASE_METHOD(Faulty, "deleting the lifelines harms no task") {
  set("doomed", GENERATE("run/*", "run"));
  start("first", "-q q gate go");
  start("next", "-q q true");
  start("awaited", "gate later 3");
  start("killed", "sleep 99");
  start("lost", "sleep 99");
  CHECK(out(R"sh(rm -r $BG_HOME/$doomed; release go; eventually row $next status completed
    bg-wait $awaited & waiter=$!; eventually asleep $waiter
    bg-status --status running --ids | wc -l
    cp -a $BG_HOME copy; BG_HOME=copy field $killed reason
    release later; exits 3 wait $waiter; bg-kill $killed; field $killed status
    pid=$(field $lost pid); lose $lost; field $lost reason; survivors $pid)sh") ==
        "3\nlost\nkilled\nlost");
}

TEST_CASE_METHOD(Faulty, "a task that the database has lost goes on, is shown and can be stopped") {
  set("mishap", GENERATE("rm tasks.db", "rm tasks.db*", ": >tasks.db",
                         "rm tasks.db; bg-run -w true", "rm tasks.db-*; seq 9999 >tasks.db"));
  start("a", "-c 'gate go; echo finished'");
  start("b", "sleep 99");
  start("waiting", "--delay 1d true");
  CHECK(
      out(R"sh(pids=$(field $b pid supervisorPid; field $waiting supervisorPid); pid=$(field $a supervisorPid)
    (cd $BG_HOME; eval "$mishap")
    exits 1 bg-store check >report; grep -c "bg-kill \($a\|$b\|$waiting\)" report
    bg-status >/dev/null 2>shown || grep -q 'bg-store check' shown; grep -q "bg-kill $b\|bg-store check" shown
    bg-kill ${b:0:7} $waiting; for each in $pids; do eventually not alive $each; done
    release go; eventually not alive $pid; cat $BG_HOME/output/$a.output)sh") == "3\nfinished");
}

TEST_CASE_METHOD(Faulty, "a database that comes back gets the ends that it missed") {
  start("a", "-c 'gate go; printf \"a\\0\\0b\" >$BG_RESULT_FILE'");
  CHECK(out(R"sh(pid=$(field $a supervisorPid); mkdir away; mv $BG_HOME/tasks.db* away; release go
    eventually not alive $pid; exits 1 bg-store check >report; grep -c "$a ended.*completed" report
    mv away/* $BG_HOME; field $a status exitCode; bg-result $a | tr '\0' 0; bg-store check >&2)sh") ==
        "1\ncompleted 0\na00b");
}

TEST_CASE_METHOD(Faulty, "an end that the database refuses is kept, and the supervisor exits") {
  const bool terminated = GENERATE(false, true);
  set("nudge", terminated ? "eventually test -s $BG_HOME/bg.log; kill $pid" : "");
  start("a", "-q q --on-complete 'touch hooked' -c 'gate go; echo out; exit 3'");
  start("next", "-q q true");
  CHECK(out(R"sh(pid=$(field $a supervisorPid)
    sql "CREATE TRIGGER no BEFORE UPDATE OF status ON tasks BEGIN SELECT RAISE(ABORT, 'not today'); END"
    release go; eval "$nudge"; exits 3 bg-wait --owner other $a; eventually not alive $pid
    field $a status exitCode; row $a status running
    exits 1 bg-store check >report; grep -c "$a.*not today" report
    sql 'DROP TRIGGER no'; bg-wait $next; row $a exit_code 3; row $a bytes_written 4
    bg-inbox | grep -c $a; bg-store check >&2; ls $BG_HOME/output | wc -l)sh") ==
        "failed 3\n1\n1\n2");
  CHECK_THAT(out("field $a deliveryError"), contains("was not run"));
}

TEST_CASE_METHOD(Faulty,
                 "a copy beside another database's log is refused, with a remedy that works") {
  set("copying", GENERATE(".backup copy.db", "VACUUM INTO 'copy.db'"));
  CHECK(out(R"sh(quiet() { bg-wait --all; eventually not processes_of_store; }
    for i in {1..3}; do bg-run true; done >/dev/null; quiet; sql "$copying"
    for i in {1..30}; do bg-run true; done >/dev/null; quiet; sql 'PRAGMA wal_checkpoint' >/dev/null
    bg-run -w true; quiet
    replaced() { cp copy.db $BG_HOME/tasks.db; test $BG_HOME/tasks.db -nt $BG_HOME/tasks.db-wal; }
    eventually replaced
    exits 125 bg-run touch ran 2>refusal; grep -c 'bg-store check' refusal
    exits 1 bg-store check >report; eval "$(sed -n 's/^  Run: //p' report)" >&2
    bg-run -w true; bg-status --all --ids | wc -l; sql 'PRAGMA integrity_check'; test ! -e ran)sh") ==
        "1\n4\nok");
}

TEST_CASE_METHOD(Faulty, "a database copied back by hand has no process signalled") {
  start("a", "-c 'gate go; sleep 99 >/dev/null 2>&1 & echo $! >server'");
  CHECK(
      out(R"sh(pid=$(field $a supervisorPid); sql '.backup copy.db'; release go; eventually not alive $pid
    rm $BG_HOME/tasks.db*; cp copy.db $BG_HOME/tasks.db
    field $a reason; survivors $(<server) | wc -l)sh") == "lost\n1");
}

TEST_CASE_METHOD(Faulty, "a store from a dump or from VACUUM INTO works, in WAL mode") {
  set("copying",
      GENERATE("sql .dump | sqlite3 new/tasks.db", "sql \"VACUUM INTO 'new/tasks.db'\""));
  set("filling", GENERATE("bg-run -w true",
                          "cp -r $SOURCE/tests/fixtures/store-v1 $BG_HOME; chmod -R u+w $BG_HOME"));
  CHECK(
      out(R"sh(eval "$filling"; sql 'SELECT id FROM tasks ORDER BY seq DESC' >ids; mkdir new; eval "$copying"
    export BG_HOME=$PWD/new; bg-status --all --ids | diff - ids; sql 'PRAGMA journal_mode'
    hold 'BEGIN; SELECT count(*) FROM tasks'; bg-run -w echo launched; release sqlite)sh") ==
      "wal\nlaunched");
}

TEST_CASE_METHOD(Faulty, "the remedies for a corrupt database work") {
  set("remedy", GENERATE("bg-store restore saved; bg-logs $a",
                         "eval \"$(sed -n 's/.*new store: //p' report)\"; bg-run -w echo kept"));
  finish("a", "echo kept");
  CHECK(out(R"sh(bg-store backup saved >&2; eventually not processes_of_store; cp saved good
    rm $BG_HOME/tasks.db-*; seq 9999 >$BG_HOME/tasks.db
    exits 1 bg-store backup saved; cmp saved good
    exits 1 bg-store check >report; eval "$remedy" | tail -1; bg-store check >&2)sh") == "kept");
}

TEST_CASE_METHOD(Faulty, "a store on FUSE or on a cluster's file system is refused") {
  SKIP_UNLESS(canTrace(), "strace cannot trace here");
  // The first field of struct statfs.
  for (const auto& [name, magic] :
       {std::pair("FUSE", "46557365"), {"OCFS2", "6f636174"}, {"GFS2", "70191601"}}) {
    set("magic", magic);
    CHECK_THAT(
        err(125,
            "strace -o /dev/null -e inject=statfs:poke_exit=@arg2=${magic}00000000 bg-run true"),
        contains(name) && contains("ln -s"));
  }
}

}  // namespace bg::test
