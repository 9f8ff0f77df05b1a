#include "tests/slurm/cluster.hpp"

namespace bg::test {
namespace {

/// Each item notes TERM and outlasts it. Its pid is in the file `pid.ITEM` once it is ready.
constexpr const char* kStubbornItems = R"sh( env -u BG_TASK_ID sh -c 'trap "echo term $0" TERM
  trap "echo usr1 $0" USR1; echo $$ >new.$0; mv new.$0 pid.$0; while :; do sleep 1 & wait; done' )sh";

/// Starts four of them as $a, two at a time, and waits for the first two.
void startStubbornBatch(Cluster& cluster, const std::string& options) {
  cluster.start("a", "--slurm --each <(seq 4) -j 2 " + options + kStubbornItems);
  cluster.out("eventually test -e pid.1 -a -e pid.2");
}

}  // namespace

TEST_CASE_METHOD(Cluster, "a batch waits for one job, and runs its items as steps side by side") {
  startHeld("a", R"sh(--each <(seq 3) -j 2 --slurm-arg -c3 --slurm-arg -pother -c '
    echo $1 $BG_ITEM_NUMBER job$SLURM_JOB_ID $SLURM_CPUS_PER_TASK; touch at.$1
    until [ -e go ]; do sleep 0.05; done')sh");
  const std::string job = out("job $a %A");
  CHECK(out("eventually is $a slurmJobId " + job + "; field $a phase; job $a '%T %C %P'") ==
        "waiting\nPENDING 6 other");
  CHECK(out("items $a status") == "waiting waiting waiting");
  CHECK(out("release_job $a; eventually test -e at.1 -a -e at.2; field $a phase slurmNode; "
            "live_steps $a | sed s/$a/ID/") == "active n1\nID.1\nID.2");
  CHECK(out("touch go; bg-wait $a >/dev/null; job $a %T; bg-logs $a | sed 's/ job" + job +
            " / JOB /'") == "COMPLETED\n1 1 JOB 3\n2 2 JOB 3\n3 3 JOB 3");
}

TEST_CASE_METHOD(Cluster, "options that only srun knows go to a batch's steps") {
  CHECK(out(R"sh(bg-run -w --slurm --each - --slurm-arg={-u,-K,--overlap,--wait=5,--msg-timeout=9} \
    -c 'test -t 1 && echo terminal' <<<a)sh") == "terminal");
}

TEST_CASE_METHOD(Cluster, "the options of later Slurm releases go where they belong") {
  // This release would refuse them, so they are noted and taken out on the way to the real tools.
  CHECK(out(R"sh(mkdir noting; for tool in salloc srun; do cat >noting/$tool <<END
#!/bin/bash
for word; do
  case \$word in --tre* | --wait-for*) echo $tool \$word >>$PWD/noted ;; *) kept+=("\$word") ;; esac
done
exec $(command -v $tool) "\${kept[@]}"
END
    done; chmod +x noting/*
    PATH=$PWD/noting:$PATH bg-run -w --slurm --each - \
      --slurm-arg=--{tres-per-task=gres/gpu:1,wait-for-children,treewidth=4} true <<<a
    cat noted)sh") ==
        "salloc --tres-per-task=gres/gpu:1\nsrun --tres-per-task=gres/gpu:1\n"
        "srun --wait-for-children\nsrun --treewidth=4");
}

TEST_CASE_METHOD(Cluster, "a batch's job has room for all of its steps at once, on several nodes") {
  const auto [jobs, options] = GENERATE(
      table<std::string, std::string>({{"8", ""},
                                       {"7", "--slurm-arg=--{cpus-per-task=2,mem-per-cpu=1000}"},
                                       {"3", "--slurm-arg -c3"}}));
  CAPTURE(options);
  set("J", jobs);
  start("a", "--slurm --slurm-arg -psmall --each <(seq $J) -j $J " + options +
                 " -c 'echo $SLURMD_NODENAME; gate go$1'");
  CHECK(out(R"sh(for n in $(seq $J); do eventually test -p $SANDBOX/gate-go$n; done
    eventually row $a "items ->> 'running'" $J
    for n in $(seq $J); do release go$n; done; bg-wait $a >/dev/null; bg-logs $a | sort -u)sh") ==
        "n2\nn3\nn4");
}

TEST_CASE_METHOD(Cluster, "an item waits until its step starts, and its timeout does not run",
                 "[slow]") {
  set("a", out("gate_srun; bg-run --slurm --each - -t 10s echo <<<ran"));
  // The wait is the time that the timeout must not count.
  CHECK(out(R"sh(eventually test -p $SANDBOX/gate-submit; exits 75 bg-wait -t 11s $a &>/dev/null
    field $a items.waiting items.running; items $a status,start_time)sh") == "1 0\nwaiting|");
  CHECK(out("release submit; bg-wait $a >/dev/null; bg-logs $a") == "ran");
}

TEST_CASE_METHOD(Cluster, "an item that is stopped before its step starts goes on waiting") {
  CHECK(out(R"sh(gate_srun; a=$(bg-run --slurm --each - touch <<<ran)
    eventually test -p $SANDBOX/gate-submit; bg-kill $a; live_jobs $a; items $a status)sh") ==
        "waiting");
}

TEST_CASE_METHOD(Cluster, "past the limit on steps a batch goes on in a new job") {
  // The limit is 12. The first job ends between the two runs of item 12, or of its neighbour.
  finish("a", R"sh(--slurm --each <(seq 14) -j 2 --retries 1 -c 'echo $1 >>runs
    [ $1 != 11 ] && { [ $1 != 12 ] || [ $BG_ITEM_ATTEMPT = 2 ]; }')sh");
  CHECK(out("sort -n runs | paste -sd ' '") == "1 2 3 4 5 6 7 8 9 10 11 11 12 12 13 14");
  CHECK(out("sql 'SELECT n, status, attempt FROM items WHERE attempt > 1 OR error NOTNULL'") ==
        "11|failed|2\n12|completed|2");
  CHECK(out("field $a items.completed items.failed; job $a %A | wc -l; live_jobs $a") == "13 1\n2");
  CHECK(out("field $a slurmJobId") == out("job $a %A | tail -1"));
}

TEST_CASE_METHOD(Cluster, "a batch that waits for its next job ends with that job") {
  const auto [stop, reason] = GENERATE(
      table<std::string, std::string>({{"bg-kill $a", "user"}, {"scancel --name=$a", "signaled"}}));
  startHeld("a", "--grace 1h --each <(seq 13) -j 4 true");
  out(R"sh(eventually job_is $a PENDING; release_job $a; eventually job_is $a $'COMPLETED\nPENDING')sh");
  CHECK(out(stop + "; ended $a; live_jobs $a; field $a reason items.completed items.waiting") ==
        reason + " 12 1");
}

TEST_CASE_METHOD(Cluster, "a step gets its item's bytes, and its streams stay exact and apart") {
  CHECK(out(R"sh(printf '%s\0' 'a  b' "it's" '$(touch x)' -n : $'two\nlines' $'\xff' \
      'srun: error: Job step aborted' 'bg-job no-program 1 n1' >list
    bg-run --slurm --each list -0 -w -e PATH=/nowhere /bin/sh -c \
      'printf "%s\0" "$1"; printf "%s\0" "$BG_ITEM" >&2' sh >out 2>err
    cmp list out; tail -n +2 err | cmp list; field last jobs)sh") == "8");
}

TEST_CASE_METHOD(Cluster, "a job's stderr can be kept apart, however much there is") {
  CHECK(out(R"sh(bg-run --slurm --split -w -c 'seq 200000 >&2; echo out' 2>err
    tail -n +2 err | cmp - <(seq 200000))sh") == "out");
}

TEST_CASE_METHOD(Cluster, "steps fail and are retried one by one, and bg-resume runs the rest") {
  finish("a", R"sh(--slurm --each <(printf '%s\n' 0 3 137 kill) --retries 1 -c '
    echo $1 >>runs; [ -e fixed ] && exit; [ $1 = kill ] && kill -KILL $$; exit $1')sh");
  CHECK(out("items $a status,exit_code") == "completed|0 failed|3 failed|137 failed|");
  CHECK(out("field $a status exitCode; wc -l <runs; job $a %C; live_jobs $a") == "failed 1\n7\n8");
  CHECK(out("touch fixed; b=$(bg-resume $a); ended $b; field $b status; job $b %C") ==
        "completed\n6");
}

TEST_CASE_METHOD(Cluster, "a step that dies at once has started, even if srun drops its output") {
  finish("a", "--slurm -j 4 --each <(seq 40) -c 'kill -KILL $$'");
  CHECK(out("sqlite3 $BG_HOME/tasks.db 'SELECT count(*), error FROM items GROUP BY error'") ==
        "40|Terminated by SIGKILL");
}

TEST_CASE_METHOD(Cluster, "a batch names a job that is refused, and a program that is missing") {
  CHECK_THAT(err(126, "bg-run --slurm --slurm-arg -pnone --each - true <<<a"),
             contains("invalid partition"));
  finish("a", "--slurm --each <(echo no-such-program) {}");
  CHECK(out("items $a exit_code,error") ==
        "127|Cannot run no-such-program on n1: command not found");
}

TEST_CASE_METHOD(Cluster, "an item's timeout ends its step and no neighbour's", "[slow]") {
  // The third starts half a timeout after the first, and runs on until that one is gone.
  finish("a", R"sh(--slurm --each <(seq 3) -j 2 -t 14s --grace 1h -c 'case $1 in
    1) echo $$ >pid; trap "echo term; exit" TERM; while :; do sleep 1 & wait; done ;;
    2) sleep 7 ;;
    3) while kill -0 $(cat pid) 2>/dev/null; do sleep 0.05; done ;; esac')sh");
  CHECK(out("items $a status,error") == "failed|Timed out after 14s completed| completed|");
  CHECK(out("bg-logs --item 1 $a | grep -x term; survivors $(<pid); live_jobs $a") == "term");
}

TEST_CASE_METHOD(Cluster, "kill reaches every step of a batch, and leaves no job") {
  startStubbornBatch(*this, "--grace 1h");
  CHECK(out(R"sh(noted() { bg-logs --item $1 $a >log; grep -x "$2 $1" log; }
    bg-kill -s USR1 $a; eventually noted 1 usr1; eventually noted 2 usr1
    bg-kill $a & eventually noted 1 term; eventually noted 2 term
    kill -KILL $(cat pid.*); wait $!; live_jobs $a; bg-logs $a | grep ^term)sh") ==
        "term 1\nterm 2");
  CHECK(out("field $a status; items $a status") == "killed\nkilled killed waiting waiting");
}

TEST_CASE_METHOD(Cluster, "kill gives KILL to the steps that outlast their grace") {
  startStubbornBatch(*this, "--grace 200ms");
  CHECK(out("bg-kill $a; live_jobs $a; survivors $(cat pid.*); items $a status") ==
        "killed killed waiting waiting");
}

TEST_CASE_METHOD(Cluster, "kill withdraws a batch that is pending") {
  startHeld("a", "--grace 1h --each <(seq 2) touch");
  CHECK(out("bg-kill $a; job $a %T; ls; field $a status signal startTime; items $a status") ==
        "CANCELLED\nkilled null null\nwaiting waiting");
}

TEST_CASE_METHOD(Cluster, "a batch leaves no job when one of its processes here dies") {
  const std::string victim = GENERATE("$(field $a supervisorPid)", "$(field $a pid)",
                                      "$(pgrep -P $(field $a supervisorPid) -x salloc)");
  CAPTURE(victim);
  startStubbornBatch(*this, "");
  CHECK(out("kill -KILL " + victim +
            "; ended $a; live_jobs $a; survivors $(cat pid.*); "
            "field $a status; items $a status") == "failed\nfailed failed waiting waiting");
}

TEST_CASE_METHOD(Cluster, "a lost batch frees its nodes before any tool looks") {
  start("a", "--slurm --each <(echo 99) -c 'touch ready; exec sleep $1'");
  CHECK(out("eventually test -e ready; lose $a; eventually job_is $a CANCELLED; field $a reason") ==
        "lost");
}

TEST_CASE_METHOD(Cluster, "scancel ends a batch, and no item that it cut short has completed") {
  start("a", R"sh(--slurm --each <(seq 50) -j 2 -c '
    sleep 99 & trap "exit 0" TERM; : >at.$1; wait')sh");
  out("eventually test -e at.1 -a -e at.2; scancel $(job $a %A); ended $a");
  CHECK_THAT(out("field $a status reason error"),
             contains("failed signaled") && contains("was cancelled; 0 of 50 items completed"));
  CHECK(out("field $a items.waiting\\>40; live_jobs $a") == "true");
}

}  // namespace bg::test
