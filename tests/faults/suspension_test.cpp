#include "tests/faults/faulty.hpp"

namespace bg::test {

TEST_CASE_METHOD(Faulty, "Ctrl-Z never lands inside the writer lock") {
  SKIP_UNLESS(canTrace(), "strace cannot trace here");
  finish("first", "true");
  // The signal is sent as the lock is taken. With job control the stop is real, as at a prompt.
  // It goes off again, or bash would leave the loop that it is in when the job stops.
  CHECK(out(R"sh(set -m
    strace -D -qq -o trace -e trace=flock -e inject=flock:signal=TSTP:when=1 bg-run true >id &
    set +m
    eventually grep -q 'stopped by SIGTSTP' trace
    eventually flock -n $BG_HOME/locks/writer true
    bg-run -w echo free 2>/dev/null; kill -KILL $!)sh") == "free");
}

TEST_CASE_METHOD(Faulty, "a stopped process that holds others up is named") {
  start("a", "-q q gate a");
  start("b", "-q q true");
  start("c", "-q q true");
  set("pid", out("field $b supervisorPid"));
  CHECK(out("eventually asleep $pid; kill -STOP $pid; release a; ended $a;"
            " bg-status $c | grep -c \"supervisor of $b is stopped; run kill -CONT $pid\";"
            " kill -CONT $pid; bg-wait $c") == "1");
}

TEST_CASE_METHOD(Faulty, "the stopped holder of the writer lock is named, without /proc/locks") {
  SKIP_UNLESS(canTrace(), "strace cannot trace here");
  start("d", "gate d");
  CHECK(
      out(R"sh(strace -D -qq -o trace -e trace=fsync,fdatasync -e inject=fsync,fdatasync:signal=STOP:when=1 \
      bg-run true >id &
    eventually grep -q 'stopped by SIGSTOP' trace
    strace -f -qq -o opened -e trace=openat bash -c "bg-status; bg-report --task $d -m x" 2>&1 |
      grep -c "process $! (bg-run), which is stopped"
    kill -CONT $!; wait $!)sh") == "2");
  CHECK_THAT(out("cat opened"), contains("locks/writer") && !contains("/proc/locks"));
}

TEST_CASE_METHOD(Faulty, "a crowd that ends together waits for the store without connections") {
  CHECK(out(R"sh(bg-queue q --pause >&2; for n in {1..40}; do bg-run -q q true; done >ids
    folders=$(bg-status --field supervisorPid $(<ids) | sed 's|.*|/proc/&/fd|')
    opened() { find $folders -lname "$1" 2>/dev/null | wc -l; }
    seated() { [ $(opened '*/locks/seat*') = 40 ] && [ $(opened '*/tasks.db') = 17 ]; }
    flock $BG_HOME/locks/writer -c 'touch locked; gate lock' & eventually test -e locked
    kill $(bg-status --field supervisorPid $(<ids)); eventually seated; release lock
    bg-wait $(<ids) 2>/dev/null || bg-status --field status $(<ids) | uniq -c | xargs)sh") ==
        "40 killed");
}

TEST_CASE_METHOD(Faulty, "an open transaction fails no report, and due tasks start once it ends") {
  start("a", "-c 'set -e; gate go; bg-report -m x; echo reported; gate end'");
  start("b", "--delay 1s true");
  start("c", "--delay 1s true");
  CHECK_THAT(out(R"sh(hold 'BEGIN IMMEDIATE'; release go; printed $a reported; bg-logs $a)sh"),
             contains("The report is dropped"));
  CHECK(out(R"sh(release sqlite; bg-wait $b $c; field $a telemetry)sh") == "null");
}

TEST_CASE_METHOD(Faulty, "an item's values outwait an open transaction, and reach its table") {
  start("a", R"(--grid x=1 -c 'touch began; gate go; bg-report -m y; touch dropped
    bg-report --json "{\"loss\": 2}"; touch reported')");
  out(R"sh(eventually test -e began; hold 'BEGIN IMMEDIATE'; release go; eventually test -e dropped
    exits 124 timeout 3 sh -c 'until test -e reported; do sleep 0.1; done')sh");
  CHECK(out("release sqlite; bg-wait $a; sql 'SELECT telemetry FROM items'") == R"({"loss":2})");
}

TEST_CASE_METHOD(Faulty, "a supervisor relays output while it settles another's loss") {
  start("a", "-q q -j 2 --durable -c 'echo up; gate a'");
  start("b", "-q q -c 'gate say; echo said; gate end'");
  // While this lock is held, the loss of a durable task cannot be settled.
  CHECK(out(R"sh(printed $a up; flock $BG_HOME/locks/revival -c 'touch locked; gate lock' &
    eventually test -e locked; lose $a; eventually pgrep -x bg-supervisor -P $(field $b supervisorPid)
    release say; printed $b said; row $a status running; release lock
    eventually row $a reason lost; release end; bg-wait $b; bg-logs $b)sh") == "said");
}

}  // namespace bg::test
