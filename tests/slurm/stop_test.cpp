#include "tests/slurm/cluster.hpp"

namespace bg::test {
namespace {

/// Outlasts TERM, as does its child in another session. Their pids are in the file `pids`.
constexpr const char* kStubborn = R"sh(-c 'trap "echo term" TERM
  setsid sh -c "trap \"\" TERM; echo $$ \$\$ >pids; echo ready; exec sleep 99" &
  while :; do wait; done')sh";

/// Exits 0 at TERM.
constexpr const char* kPolite =
    R"sh(-c 'sleep 999 & trap "echo term; exit 0" TERM; echo ready; while :; do wait; done')sh";

}  // namespace

TEST_CASE_METHOD(Cluster, "kill gives a job TERM, and returns once it is gone") {
  startJob("a", std::string("--grace 1h ") + kPolite);
  CHECK(out("live_jobs $a | wc -l; bg-kill $a; live_jobs $a") == "1");
  CHECK(out("field $a status reason exitCode error") == "killed user null Killed on request");
  CHECK(out("bg-logs $a") == "ready\nterm");
}

TEST_CASE_METHOD(Cluster, "kill gives KILL after the task's grace, not the cluster's") {
  startJob("a", std::string("--grace 2s ") + kStubborn);
  const Instant before = now();
  CHECK(out("survivors $(<pids) | wc -l; bg-kill $a; live_jobs $a; survivors $(<pids)") == "2");
  CHECK(now() - before >= 2s);
  CHECK(out("field $a status signal error") == "killed SIGKILL Killed on request");
}

TEST_CASE_METHOD(Cluster, "kill ends a job that Slurm has suspended", "[slow]") {
  startJob("a", std::string("--grace 0 ") + kPolite);
  CHECK(out("scontrol suspend $(job $a %A); job $a %T; bg-kill $a; live_jobs $a") == "SUSPENDED");
}

TEST_CASE_METHOD(Cluster, "the output limit stops a job that floods") {
  finish("a", "--slurm --max-output 100k yes");
  CHECK(out("field $a reason; live_jobs $a") == "output_cap");
  CHECK_THAT(out("field $a error"), contains("--max-output") && !contains("would not die"));
}

TEST_CASE_METHOD(Cluster, "kill withdraws a pending job") {
  startHeld("a", "--grace 1h touch ran");
  CHECK(out("bg-kill $a; job $a %T; ls") == "CANCELLED");
  CHECK(out("field $a status exitCode signal startTime") == "killed null null null");
}

TEST_CASE_METHOD(Cluster, "kill leaves no job, however early it comes") {
  CHECK(out(R"sh(gate_srun
    bg-run --slurm true >id &
    eventually test -p $SANDBOX/gate-submit
    session=$(field last supervisorPid)
    members=$(pgrep -s $session | grep -vx $session)
    bg-kill last; exits 143 wait $!; field last status; job $(<id) %A
    survivors $members $(ps -e -o sid=,pid= | awk -v id=$session '$1 == id && $2 != id { print $2 }'))sh") ==
        "killed");
  // These kills race with it.
  CHECK(out(R"sh(for round in 1 2 3 4 5; do
      a=$(bg-run --slurm --delay 1ms sleep 99); bg-kill $a; live_jobs $a; field $a status
    done | uniq)sh") == "killed");
}

TEST_CASE_METHOD(Cluster, "kill is not misled by the user's defaults for Slurm's tools") {
  set("SCANCEL_PARTITION", "other");
  set("SQUEUE_PARTITION", "other");
  startJob("a", std::string("--grace 1h ") + kPolite);
  CHECK(out("bg-kill -s CONT $a; bg-kill $a; bg-logs $a") == "ready\nterm");
}

TEST_CASE_METHOD(Cluster, "kill names a job that it cannot reach") {
  const std::string id = startJob("a", std::string("--grace 0 ") + kPolite);
  CHECK_THAT(err(1, "cut_off; bg-kill $a"), contains("Slurm job named " + id));
  CHECK_THAT(out("field $a error"),
             contains("Unable to contact slurm controller") && contains("would not die"));
}

TEST_CASE_METHOD(Cluster, "a signal reaches the job, and no other") {
  startJob("a", R"sh(-c 'trap "" USR1; sleep 999 & trap "echo usr1" USR1; echo $$ >pid; echo ready
    while :; do wait; done')sh");
  startJob("b", kPolite);
  out("bg-kill -s USR1 $a; printed $a usr1");
  out("paused() { [[ $(ps -o stat= -p $(<pid)) == T* ]]; }; "
      "bg-kill -s STOP $a; eventually paused; bg-kill -s CONT $a; eventually not paused");
  CHECK(code("bg-kill -s KILL $a; bg-wait $a") == 137);
  CHECK(out("field $a reason signal; field $b status") == "signaled SIGKILL\nrunning");
}

TEST_CASE_METHOD(Cluster, "a timeout stops the job, and each retry has its own") {
  out(R"sh(gate_term
    bg-run --slurm -t 1s --grace 1h --retries 1 -c 'trap "echo term; exit 0" TERM
      echo ready; { release term; exec sleep 999; } & while :; do wait; done' >id
    ended $(<id))sh");
  set("a", out("cat id"));
  CHECK(out("field $a reason attempt error; live_jobs $a") == "timeout 2 Timed out after 1s");
  CHECK(out("bg-logs $a") == "ready\nterm\nready\nterm");
}

TEST_CASE_METHOD(Cluster, "a job cancelled from outside fails, even if it exits 0") {
  startJob("a", kPolite);
  CHECK(code("scancel --name=$a; bg-wait $a") == 143);
  CHECK(out("field $a status reason error") ==
        "failed signaled Slurm job " + out("job $a %A") + " was cancelled");

  startHeld("b", "true");
  CHECK(code("scancel --name=$b; bg-wait $b") == 143);
  CHECK(out("field $b status reason startTime") == "failed signaled null");
}

TEST_CASE_METHOD(Cluster, "without the job's state, srun's messages tell a cancellation") {
  startJob("a", kPolite);
  startJob("b", "-c 'echo ready; gate end'");
  // Each srun has read its configuration, and still reaches the controller.
  out("cut_off; SLURM_CONF=$CLUSTER_CONF scancel --name=$a; release end; ended $a $b");
  CHECK(out("field $a status reason; field $b status") == "failed signaled\ncompleted");
}

TEST_CASE_METHOD(Cluster, "a job ended by Slurm's time limit times out, even if it exits 0",
                 "[slow]") {
  // The shortest limit is a minute, and the controller looks at limits twice a minute.
  startJob("a", std::string("--slurm-arg --time=1 ") + kPolite);
  out(std::string("masking TIMEOUT STAGE_OUT bg-run --slurm --slurm-arg --time=1 >b ") + kPolite);
  CHECK(sh("bg-wait $a", 180s).code == 124);
  CHECK(sh("bg-wait $(<b)", 180s).code == 124);
  CHECK(out("field $a status reason error") ==
        "failed timeout Slurm job " + out("job $a %A") + " reached its time limit");
}

TEST_CASE_METHOD(Cluster, "no flag of a job hides its cancellation") {
  set("POLITE", kPolite);
  CHECK(out(R"sh(for flag in COMPLETING STAGE_OUT SIGNALING RESIZING CONFIGURING STOPPED REQUEUED \
        REQUEUE_FED REQUEUE_HOLD RESV_DEL_HOLD SPECIAL_EXIT YET_TO_BE_INVENTED; do
      eval "masking CANCELLED $flag bg-run --slurm $POLITE" >>ids
    done
    for a in $(<ids); do printed $a ready; scancel --name=$a; done
    ended $(<ids); bg-status --field error $(<ids) | tr -d 0-9 | uniq)sh") ==
        "Slurm job  was cancelled");
}

TEST_CASE_METHOD(Cluster, "a flag keeps a job from neither signals nor removal") {
  set("FLAG", GENERATE("SIGNALING", "RESIZING"));
  CHECK(out(R"sh(a=$(masking RUNNING $FLAG bg-run --slurm -c 'trap "echo usr1" USR1; echo ready
      while :; do sleep 1 & wait; done')
    printed $a ready; masking RUNNING $FLAG bg-kill -s USR1 $a; printed $a usr1
    kill -KILL -- -$(field $a pid); ended $a; live_jobs $a; job $a %T)sh") == "CANCELLED");
}

TEST_CASE_METHOD(Cluster, "a lost job that is staging out is left to finish, and is no survivor") {
  startHeld("a", "true");
  CHECK_THAT(out("lose $a; masking PENDING STAGE_OUT field $a error; job $a %T"),
             contains("Lost") && !contains("would not die") && contains("PENDING"));
}

TEST_CASE_METHOD(Cluster, "while scancel is slow, output goes on and no grace is used up") {
  set("OPTIONS", GENERATE("", "--each list"));
  CHECK(out(R"sh(stall scancel; echo item >list
    a=$(bg-run --slurm $OPTIONS -t 1s --grace 4s -c 'trap "sleep 0.3; echo tidied; exit" TERM
      gate more; { echo more; exec sleep 99; } & while :; do wait; done')
    eventually test -s stalled; release more; printed $a more; alive $(<stalled)
    exits 75 bg-wait -t 4s $a; release scancel; ended $a; bg-logs $a | grep -x tidied)sh") ==
        "tidied");
}

TEST_CASE_METHOD(Cluster, "while squeue is slow, a command that has ended does not time out",
                 "[slow]") {
  // bg gives up on this squeue long before the timeout, so the supervisor is stopped until then.
  CHECK(out(R"sh(a=$(stall squeue; bg-run --slurm -t 10s echo ran)
    supervisor=$(field $a supervisorPid)
    eventually test -s stalled; kill -STOP $supervisor || ended $a
    sleep 10; kill -CONT $supervisor || ended $a
    ended $a; bg-logs $a; field $a status)sh") == "ran\ncompleted");
}

TEST_CASE_METHOD(Cluster, "while squeue is slow, a job starts and its output arrives") {
  CHECK(out(R"sh(stall squeue; gate_srun
    bg-run --slurm -c 'echo ready; gate end' >a &
    eventually test -s stalled; release submit; wait $!; printed $(<a) ready; alive $(<stalled)
    bg-kill $(<a); survivors $(<stalled); field $(<a) status)sh") == "killed");
}

TEST_CASE_METHOD(Cluster, "a job does not outlive its srun") {
  startJob("a", kStubborn);
  out("kill -KILL -- -$(field $a pid); ended $a");
  CHECK(out("field $a status reason; live_jobs $a; survivors $(<pids)") == "failed signaled");
}

TEST_CASE_METHOD(Cluster, "no retry starts beside a job that could not be removed") {
  const std::string id = startJob("a", std::string("--retries 1 ") + kPolite);
  out("cut_off; kill -KILL -- -$(field $a pid); ended $a");
  CHECK(out("field $a status attempt") == "failed 1");
  CHECK_THAT(out("field $a error"), contains("Slurm job named " + id));
}

TEST_CASE_METHOD(Cluster, "kill removes the job of an srun that hangs") {
  startJob("a", std::string("--grace 0 ") + kPolite);
  CHECK(out("kill -STOP $(field $a pid); bg-kill $a; live_jobs $a; field $a error") ==
        "Killed on request");
}

TEST_CASE_METHOD(Cluster, "a lost task's job is killed, running or pending") {
  // Without the task's id, its processes are as unrecognisable as those of another machine.
  startJob("a", std::string("env -u BG_TASK_ID sh ") + kStubborn);
  startHeld("b", "true");
  // srun's child is a watchdog, which would clear up in bg's place. Stopping it is not enough: the
  // kernel continues a process group that loses its supervisor.
  CHECK(out("pkill -KILL -P $(field $a pid); lose $a; lose $b; job $a %T; job $b %T") ==
        "RUNNING\nPENDING");
  CHECK(out("bg-status --field reason $a $b; live_jobs $a; live_jobs $b; survivors $(<pids)") ==
        "lost\nlost");
  CHECK_THAT(out("field $a error"), contains("Lost") && !contains("would not die"));
}

TEST_CASE_METHOD(Cluster, "a wait that meets a loss returns once the job is gone") {
  startJob("a", std::string("env -u BG_TASK_ID sh ") + kStubborn);
  CHECK(out("bg-wait $a & eventually asleep $!; lose $a; exits 1 wait $!; "
            "live_jobs $a; survivors $(<pids); field $a reason") == "lost");
}

TEST_CASE_METHOD(Cluster, "a lost task's job is named if Slurm cannot be reached") {
  const std::string id = startHeld("a", "true");
  CHECK_THAT(out("lose $a; cut_off; field $a reason error"),
             contains("lost") && contains("Slurm job named " + id) && contains("would not die"));
}

TEST_CASE_METHOD(Cluster, "a copy of the store leaves the original's job alone") {
  startHeld("a", "true");
  CHECK(out(R"sh(mkdir copy; sql '.backup copy/tasks.db'
    BG_HOME=$PWD/copy field $a reason; job $a %T)sh") == "lost\nPENDING");
}

}  // namespace bg::test
