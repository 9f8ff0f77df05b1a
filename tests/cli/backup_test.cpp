#include "tests/support/sandbox.hpp"

namespace bg::test {

TEST_CASE_METHOD(Sandbox, "a backup brings back rows, outputs, inputs, results and queues") {
  finish("big", "head -c 2500k /dev/urandom");
  finish("rotated", "--rotate --max-output 1k seq 9999");
  finish("split", "-q builds --split -c 'echo out; echo err >&2; echo r >$BG_RESULT_FILE'");
  finish("silent", "true");
  set("fed", out("echo fed | bg-run --stdin - cat"));
  CHECK(out(R"sh(ended $fed
    state() {
      bg-status --all --json | jq 'del(.tasks[].outputPath)'; bg-logs $big | cksum; bg-queue --json
      bg-logs --json $rotated | jq .nextOffset; bg-logs --stderr $split; bg-logs $silent
    }
    state >before; bg-store backup 'a ?%b' >&2; bg-store backup --json 'a ?%b' | jq .tasks; stat -c %a 'a ?%b'
    export BG_HOME=$PWD/elsewhere; bg-store restore --json 'a ?%b' | jq -c '[.lost, .replaced]'
    state | diff before -; bg-result $split; bg-run -w --rerun $fed; bg-store check >&2
    sql 'PRAGMA journal_mode; PRAGMA auto_vacuum'; find $BG_HOME ! -type l -perm /077; ls)sh") ==
        "5\n600\n[0,null]\nr\nfed\nwal\n2\na ?%b\nbefore\nelsewhere");
}

TEST_CASE_METHOD(Sandbox, "a restore waits for the tasks, and then starts and signals nothing") {
  start("a", "-q q -c 'echo early; gate go; sleep 99 >/dev/null 2>&1 & echo $! >server'");
  start("b", "-q q -c 'echo >>runs'");
  out("printed $a early; bg-store backup saved; rm $BG_HOME/run/*");
  CHECK_THAT(err(1, "bg-store restore saved"), contains("2 tasks alive") && contains("bg-kill"));
  CHECK(out(R"sh(release go; bg-wait $a $b; later=$(bg-run echo later); bg-wait $later
    replaced=$(bg-store restore --json saved | jq -r .replaced)
    bg-status --field reason; field $a supervisorPid pid bytesWritten; bg-run -w -q q true
    sql 'SELECT count(coalesce(boot_id, session_mark, output_pipe)) FROM tasks'
    survivors $(<server) | wc -l; wc -l <runs; BG_HOME=$replaced bg-logs $later)sh") ==
        "lost\nlost\nnull null 6\n1\n1\n1\nlater");
  CHECK_THAT(out("field $b error"), contains("restored"));
}

TEST_CASE_METHOD(Sandbox, "a durable task's file is not backed up, and holds up a restore") {
  finish("a", "true");
  out("mkdir -p $BG_HOME/durable; echo SECRET=hunter2 >$BG_HOME/durable/b00000001; bg-store backup "
      "saved; exits 1 grep -q hunter2 saved");
  CHECK_THAT(err(1, "bg-store restore saved"), contains("bg-kill b00000001"));
  CHECK(code("bg-kill b00000001; bg-store restore saved") == 0);
}

TEST_CASE_METHOD(Sandbox, "bg-store loses nothing to a wrong file") {
  CHECK_THAT(err(1, "bg-store backup saved"), contains("no database"));
  CHECK(out("bg-store check --json; test ! -e $BG_HOME") == R"({"problems":[]})");
  const std::string id = finish("a", "true");
  out(R"sh(bg-store backup saved; echo precious >notes; head -c 9000 saved >cut; : >empty
    sqlite3 other 'CREATE TABLE t (a)'; sqlite3 saved 'DROP TABLE backup_checksum'
    cp saved newer; sqlite3 newer 'PRAGMA user_version = 99'
    cp saved odd; sqlite3 odd "UPDATE backup_files SET name = '../' || name"; ls $BG_HOME >before)sh");
  for (const std::string file : {"notes", "other", ".", "$BG_HOME/tasks.db", "no/such"}) {
    CHECK_THAT(err(1, "bg-store backup " + file), contains("Cannot write"));
  }
  for (const std::string file : {"notes", "cut", "empty", "other", "odd", ".", "missing"}) {
    CHECK_THAT(err(1, "bg-store restore " + file), contains("Cannot restore"));
  }
  CHECK_THAT(err(1, "bg-store restore newer"), contains("Upgrade bg"));
  for (const std::string words : {"", "mend", "backup", "restore a b", "check saved"}) {
    CHECK(code("bg-store " + words) == 2);
  }
  CHECK(out("ls $BG_HOME | diff before -; cat notes; bg-status --ids") == "precious\n" + id);
}

TEST_CASE_METHOD(Sandbox, "a backup that has changed is refused, and nothing is replaced") {
  finish("a", "-t 99.5 -c 'seq 400000; echo precious | tr a-z A-Z'");
  out(R"sh(bg-store backup saved; ls $BG_HOME >before
    cp saved bytes; at=$(grep -abo PRECIOUS bytes | cut -d: -f1)
    printf X | dd of=bytes bs=1 seek=$at conv=notrunc)sh");
  CHECK_THAT(err(1, "bg-store restore bytes"), contains("checksum"));
  for (const char* change :
       {"UPDATE tasks SET name = 'other'", "UPDATE tasks SET timeout_seconds = 9.25",
        "DELETE FROM tasks", "DELETE FROM backup_files WHERE rowid = 3", "DROP TABLE backup_files",
        "DELETE FROM backup_checksum", "DROP INDEX inbox", "PRAGMA user_version = 1"}) {
    INFO(change);
    set("change", change);
    CHECK_THAT(err(1, "cp saved copy; sqlite3 copy \"$change\"; bg-store restore copy"),
               contains("checksum"));
  }
  CHECK(code("ls $BG_HOME | diff before -; sqlite3 saved VACUUM; bg-store restore saved") == 0);
}

TEST_CASE_METHOD(Sandbox, "a backup without a checksum restores, unless it has a gap") {
  finish("a", "seq 400000");
  out("bg-store backup saved; sqlite3 saved 'DROP TABLE backup_checksum'; bg-store restore saved;"
      "bg-logs $a | cmp - <(seq 400000); sqlite3 saved 'DELETE FROM backup_files WHERE rowid = 2'");
  CHECK_THAT(err(1, "bg-store restore saved"), contains("missing"));
}

TEST_CASE_METHOD(Sandbox, "a backup takes a task's files by its ID, but no lock and no draft") {
  finish("a", "true");
  CHECK(out(R"sh(touch $BG_HOME/output/{$a.{more,readers,next,result-copy,stdin~},b00000001.more}
    mkfifo $BG_HOME/output/$a.pipe; bg-store backup saved >&2; bg-store restore saved >&2
    ls $BG_HOME/output | cut -d. -f2)sh") == "more\noutput");
}

TEST_CASE_METHOD(Sandbox, "check names a missing or short output, and its remedy works") {
  finish("a", "echo whole");
  set("harm", GENERATE("rm", "truncate -s 3"));
  CHECK(out(R"sh($harm $BG_HOME/output/*; exits 1 bg-store check --json >report
    eval "$(jq -r '.problems[].remedy | sub(".*: "; "")' report)"; bg-store check)sh") ==
        "No problem in " + home());
}

}  // namespace bg::test
