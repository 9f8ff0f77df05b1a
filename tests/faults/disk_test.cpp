#include "tests/faults/faulty.hpp"

namespace bg::test {

TEST_CASE_METHOD(Faulty, "a launch that cannot be stored names the cause and runs nothing") {
  SKIP_UNLESS(canTrace(), "strace cannot trace here");
  const std::string first = finish("first", "true");
  const auto launchWith = [&](const std::string& fault) {
    return err(125, "strace -o /dev/null -P $BG_HOME/tasks.db-wal -e inject=" + fault +
                        " bg-run touch ran");
  };
  CHECK_THAT(launchWith("pwrite64:error=ENOSPC"), contains("disk is full") && contains("bg-clean"));
  CHECK_THAT(launchWith("pwrite64:error=EIO"), contains("I/O error") && contains("tasks.db"));
  CHECK_THAT(launchWith("fsync,fdatasync:error=EIO"), contains("I/O error"));
  CHECK(out("ls; bg-status --ids; ls $BG_HOME/output $BG_HOME/run | grep -c ^b; sql 'PRAGMA "
            "integrity_check'") == first + "\n1\nok");
}

TEST_CASE_METHOD(Faulty, "a supervisor keeps trying until the outcome is stored") {
  SKIP_UNLESS(canTrace(), "strace cannot trace here");
  const std::string fault =
      GENERATE("pwrite64:error=ENOSPC", "pwrite64:error=EIO", "fsync,fdatasync:error=EIO");
  INFO(fault);
  set("SUPERVISOR_FAULT", "-P " + home() + "/tasks.db-wal -e inject=" + fault + ":when=1..4");
  CHECK(out("traced_supervisors; exits 3 bg-run -w --on-complete 'echo >>hooked' -c 'echo kept; "
            "exit 3'") == "kept");
  CHECK(out("eventually is last notified true; wc -l <hooked; sql 'PRAGMA integrity_check'") ==
        "1\nok");
  CHECK_THAT(out("cat $BG_HOME/bg.log"), contains("Cannot write to"));
}

TEST_CASE_METHOD(Faulty, "output that cannot be saved is counted, and the task goes on") {
  SKIP_UNLESS(canTrace(), "strace cannot trace here");
  const std::string error = GENERATE("ENOSPC", "EIO");
  set("SUPERVISOR_FAULT",
      "-P " + home() + "/output/ID.output -e inject=write:when=1:error=" + error);
  set("a", out("traced_supervisors; bg-run -c 'echo lost; gate go; echo saved'"));
  CHECK(out("eventually is $a bytesDropped 5; release go; bg-wait $a; exits 1 bg-logs $a; field $a "
            "bytesWritten") == "saved\n6");
  CHECK_THAT(err(1, "bg-logs $a"), contains("5 bytes dropped"));
}

TEST_CASE_METHOD(Faulty, "on a really full disk tasks go on, can be killed, and clean makes room") {
  SKIP_UNLESS(canMount(), "no mount namespace can be made here");
  set("script", R"sh(mkdir disk; mount -t tmpfs -o size=4m none disk; export BG_HOME=$PWD/disk/store
    old=$(bg-run seq 50000); bg-wait $old
    flood=$(bg-run -c 'gate go; head -c 8M /dev/zero; touch went-on'); hog=$(bg-run yes)
    full() { (($(df -k --output=avail disk | tail -1) < 1024)); }
    eventually full; release go; eventually test -e went-on
    field $hog status
    exits 125 bg-run touch ran 2>refusal; grep -cE 'disk is full|No space left' refusal
    pid=$(field $hog pid); bg-kill $hog & eventually not alive $pid
    bg-clean $old; wait $!; bg-wait $flood
    bg-status --json $flood | jq '.tasks[0] | .bytesDropped > 0 and .bytesDropped + .bytesWritten == 8388608'
    bg-clean --all --force; exits 1 cat /dev/zero >disk/other; rm disk/other
    bg-run -w echo again; sql 'PRAGMA integrity_check')sh");
  CHECK(out("unshare -rm bash -c \"strict; $script\"") == "running\n1\ntrue\nagain\nok");
}

TEST_CASE_METHOD(Faulty, "clean works when something else has filled the disk") {
  SKIP_UNLESS(canMount(), "no mount namespace can be made here");
  set("script", R"sh(mkdir disk; mount -t tmpfs -o size=4m none disk; export BG_HOME=$PWD/disk/store
    for i in {1..100}; do bg-run true; done >/dev/null; bg-wait --all
    sql 'SELECT 1 FROM tasks LIMIT 0'  # As the last client, it deletes the log and its index.
    exits 1 cat /dev/zero >disk/other
    bg-clean --all; bg-status --all --ids | wc -l)sh");
  CHECK(out("unshare -rm bash -c \"strict; $script\"") == "0");
}

TEST_CASE_METHOD(Faulty, "a read-only store can be read, and refuses a launch") {
  SKIP_UNLESS(canMount(), "no mount namespace can be made here");
  finish("a", "echo kept");
  const std::string readOnly =
      "unshare -rm sh -c 'mount --bind -o ro $BG_HOME $BG_HOME && exec \"$@\"' - ";
  CHECK(out(readOnly + "bg-logs $a") == "kept");
  CHECK_THAT(err(125, readOnly + "bg-run touch ran"), contains("Read-only"));
  CHECK_THAT(err(1, readOnly + "bg-clean $a"), contains("Read-only"));
  CHECK(out("ls; field $a status") == "completed");
}

TEST_CASE_METHOD(Faulty, "a corrupt store is named, and left as it is") {
  finish("a", "true");
  out("eventually not processes_of_store; sql 'PRAGMA wal_checkpoint(TRUNCATE)'");
  set("offset", GENERATE("0", "2048"));
  out("exits 141 yes | dd of=$BG_HOME/tasks.db bs=2048 count=20 iflag=fullblock seek=$offset "
      "oflag=seek_bytes conv=notrunc; cp $BG_HOME/tasks.db before");
  CHECK_THAT(err(1, "bg-status"), contains("corrupt") && contains("bg-store check"));
  CHECK_THAT(err(125, "bg-run touch ran"), contains("corrupt"));
  CHECK(out("cmp before $BG_HOME/tasks.db; ls") == "before");
}

TEST_CASE_METHOD(Faulty, "a newer store is refused, but a running task still records its end") {
  start("a", "gate go 3");
  out("sql 'ALTER TABLE tasks ADD COLUMN later; PRAGMA user_version = 99'");
  CHECK_THAT(err(1, "bg-status"), contains("version 99") && contains("Upgrade bg"));
  CHECK_THAT(err(125, "bg-run touch ran"), contains("newer"));
  CHECK(out("release go; eventually row $a exit_code 3; sql 'PRAGMA user_version'; ls") == "99");
}

TEST_CASE_METHOD(Faulty, "an open read transaction holds up nothing") {
  finish("first", "--no-notify true");
  CHECK(out("hold 'BEGIN; SELECT count(*) FROM tasks'; for i in {1..40}; do bg-run -w true; done; "
            "bg-status --all --ids | wc -l; bg-clean --all; release sqlite; bg-status --ids") ==
        "41");
}

TEST_CASE_METHOD(Faulty, "an open write transaction costs no task its output or its outcome") {
  start("a", "-c 'sleep 99 & gate go; seq 200000; kill $!; wait; exit 3'");
  start("draining", "-c 'gate drain; (gate more; seq 200000; touch flooded) &'");
  start("lost", "sleep 99");
  start("runaway", "sleep 99");
  CHECK(out(R"sh(hold 'BEGIN IMMEDIATE'; release go drain more; eventually test -e flooded
    lose $lost; field $lost status reason; bg-status --status failed --field reason; sql "SELECT status FROM tasks WHERE id = '$lost'"
    pid=$(field $runaway pid); bg-kill $runaway & eventually not alive $pid
    release sqlite; wait $!; exits 3 bg-wait $a; bg-wait $draining; field $runaway status
    cmp <(bg-logs $a) <(seq 200000); cmp <(bg-logs $draining) <(seq 200000))sh") ==
        "failed lost\nlost\nrunning\nkilled");
}

TEST_CASE_METHOD(Faulty, "tools give up on a locked store after 30 seconds") {
  finish("first", "true");
  const std::string messages = out(R"sh(hold 'BEGIN IMMEDIATE'
    { bg-run touch ran & exits 125 bg-run touch ran; exits 125 wait $!; } 2>&1; release sqlite)sh");
  CHECK_THAT(messages, contains("locked by another"));
  CHECK(code("test -e ran") == 1);
}

TEST_CASE_METHOD(Faulty, "the diagnostic log is bounded") {
  finish("first", "true");
  out("head -c 600k /dev/zero >$BG_HOME/bg.log; bg-run --on-complete false true; eventually test "
      "-e $BG_HOME/bg.log.1");
  CHECK(std::stoi(out("eventually test -e $BG_HOME/bg.log; stat -c %s $BG_HOME/bg.log")) < 1000);
}

TEST_CASE_METHOD(Faulty, "a locked store holds up neither a result nor a reader with a timeout") {
  finish("a", "-c 'echo answer >$BG_RESULT_FILE'");
  CHECK(out(R"sh(hold 'BEGIN IMMEDIATE'; bg-result $a; exits 1 timeout 20 bg-inbox -t 1 >/dev/null
    release sqlite; field $a notified; bg-result --json $a | jq .firstRetrieval)sh") ==
        "answer\nfalse\ntrue");
}

TEST_CASE_METHOD(Faulty, "a result that has no room does not hold up the status") {
  finish("first", "true");
  CHECK(out("ulimit -f 1000; bg-run -w -c 'head -c 1020000 /dev/zero >$BG_RESULT_FILE'; field last "
            "status") == "completed");
  CHECK_THAT(err(1, "bg-result last"), contains("ulimit -f"));
}

}  // namespace bg::test
