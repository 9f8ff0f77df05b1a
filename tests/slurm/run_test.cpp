#include "tests/slurm/cluster.hpp"

namespace bg::test {

TEST_CASE_METHOD(Cluster, "a job's output, outcome, number and node are recorded") {
  finish("a", "--slurm -c 'echo $SLURM_JOB_ID; echo err >&2; printf more'");
  const std::string number = out("job $a %A");
  CHECK(out("bg-logs $a") == number + "\nerr\nmore");
  CHECK(out("field $a status reason exitCode error slurmJobId slurmNode") ==
        "completed exited 0 null " + number + " n1");
  CHECK(out("sql 'SELECT slurm_job_id, slurm_node, start_time NOTNULL FROM tasks'") ==
        number + "|n1|1");
  CHECK_THAT(out("bg-status $a"), contains("n1"));
}

TEST_CASE_METHOD(Cluster, "a job's exit code is told from a signal") {
  set("NODE", GENERATE("--slurm-arg=-wn1", "--slurm-arg=-wn4 --slurm-arg=-psmall"));
  CHECK(code("bg-run -w --slurm $NODE -c 'exit 139'") == 139);
  CHECK(out("field last reason exitCode signal bytesWritten") == "exited 139 null 0");
  CHECK(code("bg-run -w --slurm $NODE -c 'ulimit -c 0; kill -SEGV $$'") == 139);
  CHECK(out("field last reason exitCode signal bytesWritten") == "signaled null SIGSEGV 0");
}

TEST_CASE_METHOD(Cluster, "a job gets its arguments exactly") {
  CHECK(
      out(R"sh(bg-run -w --slurm printf '<%s>' 'a  b' '' : "it's" '$HOME' '*' $'\xff' -n2 $'1\n2')sh") ==
      "<a  b><><:><it's><$HOME><*><\xff><-n2><1\n2>");
}

TEST_CASE_METHOD(Cluster, "a job gets the caller's environment, directory, umask and input") {
  CHECK(out(R"sh(mkdir "it's"; umask 027; echo typed | X=1 bg-run -w --slurm -C "it's" -e Y=2 \
    --stdin - -c 'echo $X $Y ${PWD##*/} $(umask) $(cat)')sh") == "1 2 it's 0027 typed");
  CHECK(out("mkdir tools; echo 'echo found' >tools/mine; chmod +x tools/mine; "
            "bg-run -w --slurm -e PATH=tools mine") == "found");
}

TEST_CASE_METHOD(Cluster, "a job's output is saved byte for byte") {
  CHECK(code("head -c 3000000 /dev/urandom >data; bg-run -w --slurm cat data | cmp - data") == 0);
  CHECK(out("SLURM_LABELIO=1 SLURM_STDOUTMODE=file bg-run -w --slurm echo plain") == "plain");
}

TEST_CASE_METHOD(Cluster, "no variable of srun's redirects a job or changes what it inherits") {
  set("OPTIONS", GENERATE("", "--each list"));
  CHECK(out(R"sh(echo item >list; echo n1 >hosts; umask 027
    export {SRUN_{INPUT,OUTPUT,ERROR},SLURM_STD{IN,OUT,ERR}MODE,SLURM_BCAST}=$PWD/stray \
      SLURM_{WORKING_DIR,REMOTE_CWD}=/ {SLURM,SRUN}_EXPORT_ENV=NONE SLURM_UMASK=0 \
      SLURM_{LABELIO,UNBUFFEREDIO,SRUN_MULTI,SEND_LIBS}=1 SLURM_HOSTFILE=hosts \
      SLURM_{NTASKS{,_PER_{NODE,GPU,TRES}},NPROCS,NNODES,JOB_NUM_NODES,HET_SIZE}=2 \
      {SLURM,SALLOC}_CLUSTERS=elsewhere
    [[ -z $OPTIONS ]] || export {SLURM,SALLOC}_{GPUS=1,GRES=gpu:1,MEM_PER_NODE=999T}
    bg-run -w --slurm $OPTIONS -e Y=kept -c 'test -t 1 || echo $Y $(umask) *')sh") ==
        "kept 0027 hosts list");
}

TEST_CASE_METHOD(Cluster, "a job has a terminal only with --pty, which shows an unfinished line") {
  CHECK(out("bg-run -w --slurm -c 'test -t 1 || echo pipe'") == "pipe");
  startJob("a", "--pty -c 'test -t 1 && printf ready; gate end'");
  CHECK(out("release end; bg-wait $a; bg-logs $a") == "ready");
}

TEST_CASE_METHOD(Cluster, "a job's log can be followed while it runs") {
  startJob("a", "-c 'echo ready; gate end; echo done'");
  CHECK(out("bg-logs -f $a >seen & eventually grep ready seen; release end; wait $!; cat seen") ==
        "ready\ndone");
}

TEST_CASE_METHOD(Cluster, "a pending job is waiting, and its timeout does not run", "[slow]") {
  startHeld("a", "-t 10s echo ran");
  out("eventually is $a slurmJobId $(job $a %A)");
  // The wait is the time that the timeout must not count.
  CHECK(code("bg-wait -t 11s $a") == 75);
  CHECK(out("field $a status phase startTime slurmNode") == "running waiting null null");
  CHECK_THAT(out("bg-status $a"), contains("pending in Slurm"));
  CHECK(out("release_job $a; bg-wait $a; bg-logs $a") == "ran");
}

TEST_CASE_METHOD(Cluster, "a supervisor sleeps while its job is pending or running") {
  startHeld("a", "true");
  startJob("b", "-c 'echo ready; gate end'");
  // Longer than the interval at which a submission is looked after. On a busy machine the last
  // steps of a start may fall into the first such time.
  out(R"sh(eventually is $a slurmJobId $(job $a %A)
    one=$(field $a supervisorPid) two=$(field $b supervisorPid)
    undisturbed() {
      local before=$(($(switches $one) + $(switches $two)))
      exits 75 bg-wait -t 4s $a $b
      (($(switches $one) + $(switches $two) == before))
    }
    eventually asleep $one; eventually asleep $two; eventually undisturbed)sh");
}

TEST_CASE_METHOD(Cluster, "each retry is a new job, with one log and one notification") {
  finish("a", "--slurm --retries 2 -c 'echo try; test -e tried || { touch tried; exit 3; }'");
  CHECK(out("field $a status attempt; bg-logs $a") == "completed 2\ntry\ntry");
  CHECK(out("job $a %T") == "FAILED\nCOMPLETED");
  CHECK(out("field $a slurmJobId") == out("job $a %A | tail -1"));
  CHECK(out("bg-inbox --json | jq -r .task.slurmNode") == "n1");
}

TEST_CASE_METHOD(Cluster, "jobs and local tasks depend on each other") {
  start("a", "gate first");
  start("b", "--slurm --after $a --on-complete 'echo $BG_TASK_STATUS >told' -c 'echo b >made'");
  start("c", "--after $b cat made");
  CHECK(out("field $b phase; job $b %A") == "waiting");
  CHECK(out("release first; bg-wait $c; bg-logs $c") == "b");
  CHECK(out("eventually is $b notified true; cat told") == "completed");

  start("d", "--slurm false");
  finish("e", "--slurm --after $d true");
  CHECK(out("field $e reason; job $e %A") == "dependency");
}

TEST_CASE_METHOD(Cluster, "options reach srun, also in a rerun") {
  const std::string where = " -c 'echo $SLURM_JOB_PARTITION $SLURM_CPUS_PER_TASK $SLURM_NTASKS'";
  CHECK(out("bg-run -w --slurm --slurm-arg -p --slurm-arg other --slurm-arg=--cpus-per-task=2 "
            "--slurm-arg -N1" +
            where) == "other 2 1");
  CHECK(out("bg-run -w --rerun last") == "other 2 1");
  CHECK(out("bg-run -w --rerun last --slurm-arg --partition=main") == "main 2 1");
  CHECK(out("SLURM_NTASKS=3 SLURM_JOB_NAME=x bg-run -w --slurm -c 'test $SLURM_JOB_NAME = "
            "$BG_TASK_ID && echo once'") == "once");
}

TEST_CASE_METHOD(Cluster, "a task started inside a job gets a job of its own") {
  CHECK(out(R"sh(salloc --quiet bash -c 'strict; a=$(bg-run --slurm sleep 99); bg-kill $a
    job $a %A | wc -l; squeue --noheader --jobs=$SLURM_JOB_ID --format=%T')sh") == "1\nRUNNING");
}

TEST_CASE_METHOD(Cluster, "a program or a directory that the node lacks is a failed start") {
  const std::string failure = "field last reason exitCode startTime error";
  CHECK(code("bg-run -w --slurm no-such-program") == 127);
  CHECK(out(failure) ==
        "start_failed 127 null Cannot run no-such-program on n1: command not found");
  CHECK(code("touch plain; bg-run -w --slurm --retries 1 ./plain") == 126);
  CHECK(out("field last reason attempt") == "start_failed 1");
  CHECK(code("bg-run -w --slurm -C $(mktemp -d -p $UNSHARED) true") == 126);
  CHECK_THAT(out(failure), contains("on n1: it must be on a shared file system"));
}

TEST_CASE_METHOD(Cluster, "a job that Slurm turns away fails the launch with the cause") {
  const auto [options, cause] = GENERATE(table<std::string, std::string>({
      {"--slurm-arg --partition=nowhere", "invalid partition specified: nowhere"},
      {"--slurm-arg --mem=999T", "Memory specification can not be satisfied"},
      {"--slurm-arg --bogus", "unrecognized option '--bogus'"},
  }));
  CHECK_THAT(err(126, "bg-run --slurm " + options + " touch ran"), contains(cause));
  CHECK(out("field last status reason; live_jobs $(field last id); ls") == "failed start_failed");
}

TEST_CASE_METHOD(Cluster, "a controller that is down fails the launch with the cause") {
  CHECK_THAT(err(126, "cut_off; bg-run --slurm true"),
             contains("Unable to contact slurm controller"));
  CHECK(out("field last reason; SLURM_CONF=$CLUSTER_CONF job $(field last id) %A") ==
        "start_failed");
}

TEST_CASE_METHOD(Cluster, "a launch does not wait for a node that is slow to start the job") {
  out("printf '#!/bin/sh\\ngate prolog\\n' >prolog; chmod +x prolog");
  start("a", "--slurm --slurm-arg --task-prolog=$PWD/prolog echo ran");
  CHECK(out("field $a phase slurmJobId") == "waiting " + out("job $a %A"));
  CHECK(out("release prolog; bg-wait $a; bg-logs $a") == "ran");
}

TEST_CASE_METHOD(Cluster, "a launch does not wait for the writer of its input") {
  CHECK(
      out("mkfifo in; a=$(bg-run --slurm --stdin in cat); echo late >in; bg-wait $a; bg-logs $a") ==
      "late");
}

TEST_CASE_METHOD(Cluster, "a launch gives up on a submission that hangs", "[slow]") {
  CHECK_THAT(err(126, "gate_srun; bg-run --slurm true"), contains("did not take it within 20"));
  CHECK(out("field last reason; job $(field last id) %A") == "start_failed");
}

}  // namespace bg::test
