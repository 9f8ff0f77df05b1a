#include "tests/support/sandbox.hpp"

namespace bg::test {
namespace {

/// `hog SIZE GATE` holds that much, in a process below its shell, until the gate opens.
const std::string kHog = R"sh(
  hog() { { head -c "$1" /dev/zero; gate "$2"; } | tail >/dev/null; }; export -f hog
  phases() { sql "SELECT coalesce(phase, status) FROM tasks WHERE queue = 'q' ORDER BY seq" | xargs; }
  phases_are() { [[ $(phases) == "$*" ]]; }
)sh";

}  // namespace

TEST_CASE_METHOD(Sandbox, "a tree past its memory fails with the cause, and is retried") {
  CHECK(code(kHog + "bg-run -w --memory 60M --retries 1 bash -c 'hog 35M a & hog 35M b; wait'") ==
        137);
  CHECK(out("field last status reason attempt memoryLimit") == "failed memory 2 62914560");
  CHECK_THAT(out("bg-status last"), contains("Out of memory: it reached ") &&
                                        contains("--memory is 60 MiB") &&
                                        contains("60 MiB, enforced by "));
  CHECK(out("sql 'PRAGMA integrity_check'") == "ok");
  CHECK_THAT(err(125, "bg-run --memory 512 true"), contains("Give a unit"));
  CHECK_THAT(err(125, "bg-run --memory 1G --slurm --slurm-arg --mem-per-cpu=1G true"),
             contains("--memory cannot go with --slurm-arg --mem-per-cpu=1G"));
}

TEST_CASE_METHOD(Sandbox, "memory that forks share counts once, and an item fails alone") {
  out(kHog + R"sh(printf '%s\n' shared leak >list
    id=$(bg-run --memory 60M --each list -j 2 bash -c '
      [[ $0 == shared ]] || hog 80M never
      printf -v text %10000000s; for i in {1..12}; do (gate $i; :) & done; echo forked; wait' {})
    printed $id forked
    eventually row $id "items ->> 'failed'" 1
    release {1..12}; ended $id)sh");
  CHECK(out("sql 'SELECT status, substr(error, 1, 13) FROM items ORDER BY n'") ==
        "completed|\nfailed|Out of memory");
}

TEST_CASE_METHOD(Sandbox, "a queue's memory is shared in order, and nothing is stranded") {
  out(kHog + R"sh(bg-queue q -j 9 --memory 10G
    for job in a:6G b:6G c:1G; do bg-run -q q -n ${job%:*} --memory ${job#*:} gate ${job%:*}; done
    bg-run -q q -n d gate d
    phases_are active waiting waiting waiting)sh");
  CHECK_THAT(out("bg-queue --json"), contains(R"("memory":10737418240)"));
  CHECK_THAT(out("bg-status b"), contains("queue q for 6 GiB of memory"));
  CHECK_THAT(out("bg-status d"), contains("all of its memory"));
  CHECK_THAT(err(125, "bg-run -q q --memory 11G true"), contains("the queue q has 10 GiB"));
  CHECK_THAT(err(1, "bg-edit c --memory 11G"), contains("the queue q has 10 GiB"));
  CHECK_THAT(err(1, "bg-queue q --memory 5G"), contains("waits for 6 GiB"));
  out(kHog + R"sh(bg-edit b --memory 3G; eventually phases_are active active active waiting
    release a b c; eventually phases_are completed completed completed active
    bg-run -q q -n e --memory 1G gate e; is e phase waiting
    release d; eventually is e phase active
    # Its name now has a peak.
    bg-run -q q -n d gate again; is d phase active
    bg-run -q q -n f gate f; is f phase waiting
    bg-queue q --memory none; eventually is f phase active)sh");
}

TEST_CASE_METHOD(Sandbox, "a batch takes a queue's memory for the items that run") {
  out(R"sh(bg-queue q -j 9 --memory 10G; seq 4 >list
    id=$(bg-run -q q --memory 4G -j 4 --each list gate {})
    eventually row $id "items ->> 'running'" 2
    bg-run -q q -n late --memory 5G gate late
    release 1 2 3; eventually is late phase active
    row $id "items ->> 'running'" 1
    release 4; ended $id; seq 5 6 >list
    id=$(bg-run -q q --memory 4G -j 4 --each list gate {})
    eventually row $id "items ->> 'running'" 1
    release late; eventually row $id "items ->> 'running'" 2)sh");
}

TEST_CASE_METHOD(Sandbox, "a queue gets no memory while a supervisor would ignore that") {
  out("bg-run -q q --hold true; sql 'UPDATE tasks SET protocol = 3'");
  CHECK_THAT(err(1, "bg-queue q --memory 1G"), contains("earlier release"));
}

TEST_CASE_METHOD(Sandbox, "a silence ends an attempt, but not while it is paused") {
  CHECK(code("bg-run -w --idle-timeout 50ms --retries 1 sleep 99") == 124);
  CHECK(out("field last reason attempt error") ==
        "timeout 2 No output or report for 50ms, the limit set by --idle-timeout");
  // The second task is the clock: it is silent for several times as long.
  out(R"sh(id=$(bg-run sleep 99); bg-kill -s STOP $id; bg-edit $id --idle-timeout 50ms
    exits 124 bg-run -w --idle-timeout 400ms sleep 99
    is $id phase active; bg-kill -s CONT $id; exits 124 bg-wait $id)sh");
}

TEST_CASE_METHOD(Sandbox, "output and reports keep only their own item from the idle timeout") {
  out(R"sh(printf '%s\n' 'echo .' 'bg-report --message alive' 'exec sleep 99' >list
    id=$(bg-run --idle-timeout 3s -j 3 --each list -c 'until [ -e over ]; do eval "$1"; sleep 0.1; done')
    eventually row $id "items ->> 'failed' > 0" 1
    exits 124 bg-run -w --idle-timeout 300ms sleep 99
    touch over; ended $id)sh");
  CHECK(out("sql 'SELECT status FROM items ORDER BY n' | xargs") == "completed completed failed");
}

}  // namespace bg::test
