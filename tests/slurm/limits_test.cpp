#include "tests/slurm/cluster.hpp"

namespace bg::test {

TEST_CASE_METHOD(Cluster, "a limit on memory becomes that of the job, and of each step") {
  finish("a", "--slurm --memory 1.5G -c 'echo $SLURM_MEM_PER_NODE'");
  CHECK(out("bg-logs $a; field $a memoryEnforcer") == "1536\nslurm");
  out("seq 2 >list");
  finish("b",
         "--slurm --memory 100M --slurm-arg -c2 -j 2 --each list -c "
         "'echo $SLURM_MEM_PER_NODE >step$1'");
  CHECK(out("cat step1 step2") == "100\n100");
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
