#include "tests/slurm/cluster.hpp"

namespace bg::test {

TEST_CASE_METHOD(Cluster, "a limit on memory becomes that of the job, and of each step") {
  finish("a", "--slurm --memory 1.5G true");
  CHECK(out("field $a status memoryEnforcer") == "completed slurm");
  CHECK_THAT(out("scontrol show job $(field $a slurmJobId)"), contains("MinMemoryNode=1.50G"));
  out("seq 2 >list");
  // This cluster shows a step's memory nowhere but in the words of its srun.
  finish("b",
         "--slurm --memory 100M --slurm-arg -c2 -j 2 --each list -c "
         R"sh('pgrep -af "^[^ ]*srun .*name=$BG_TASK_ID.$1" >step$1')sh");
  CHECK(out("grep -l -e --mem=100M step1 step2") == "step1\nstep2");
  CHECK_THAT(out("scontrol show job $(field $b slurmJobId)"), contains("MinMemoryCPU=50M"));
}

TEST_CASE_METHOD(Cluster, "a job is not idle while it is pending or paused") {
  // Another task is the clock.
  const std::string wait = "exits 124 bg-run -w --idle-timeout 500ms sleep 99; ";
  startHeld("a", "--idle-timeout 50ms sleep 99");
  CHECK(out(wait + "field $a status") == "running");
  startJob("b", "-c 'echo ready; exec sleep 99'");
  CHECK(out("bg-kill -s STOP $b >/dev/null; bg-edit $b --idle-timeout 50ms >/dev/null; " + wait +
            "field $b phase") == "active");
  CHECK(code("bg-kill -s CONT $b; bg-wait $b") == 124);
}

}  // namespace bg::test
