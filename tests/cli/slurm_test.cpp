#include "tests/support/sandbox.hpp"

// What needs no cluster. The rest is in tests/slurm.

namespace bg::test {

TEST_CASE_METHOD(Sandbox, "slurm that is not installed fails the launch with the cause") {
  CHECK_THAT(err(127, "PATH=$BIN bg-run --slurm /bin/touch ran"),
             contains("Cannot run srun: command not found. --slurm needs Slurm's commands"));
  CHECK(out("field last status reason slurmJobId; ls") == "failed start_failed null");
}

TEST_CASE_METHOD(Sandbox, "slurm options that would break the task are refused") {
  const auto refusal = [&](const std::string& words) {
    return err(125, "for word in " + words +
                        "; do options+=(--slurm-arg \"$word\"); done; "
                        "PATH=$BIN bg-run --slurm \"${options[@]}\" true");
  };
  for (const char* words : {"--job-name=x", "--job-n=x", "-Jx", "-vJ x"}) {
    CHECK_THAT(refusal(words), contains("the job is found by its name"));
  }
  for (const char* words : {"-n2", "-n 2", "--ntasks 10", "--nodes=1-2", "--multi-prog",
                            "--pack-group=0", "--het-group=0", "--ntasks-per-tres=2"}) {
    CHECK_THAT(refusal(words), contains("one copy of its command"));
  }
  for (const char* words : {"--output=x", "-l"}) CHECK_THAT(refusal(words), contains("task's log"));
  for (const char* words : {"--async", "--uid=1", "--interactive", "--bcast", "--send-libs",
                            "--debugger-test", "--autocomplete=x"}) {
    CHECK_THAT(refusal(words), contains("cannot be given to srun"));
  }
  for (const char* words : {"gpu", ":", "--", "''", "--mem=1G hostname", "-v hostname"}) {
    CHECK_THAT(refusal(words), contains("is not an option of srun"));
  }
  CHECK_THAT(err(125, "PATH=$BIN bg-run --slurm-arg -pgpu true"), contains("needs --slurm"));
  CHECK_THAT(err(125, "PATH=$BIN bg-run --slurm -e SLURM_CONF=x true"),
             contains("Export SLURM_CONF"));
  CHECK(out("bg-status --json") == R"({"tasks":[]})");
}

TEST_CASE_METHOD(Sandbox, "slurm options that are not for each item are refused in a batch") {
  const std::string batch = "PATH=$BIN bg-run --slurm --each - --slurm-arg ";
  CHECK_THAT(err(125, batch + "--mem=1G true <<<a"), contains("Use --mem-per-cpu"));
  for (const char* word : {"--gpus=1", "-G1", "--gres=gpu:1"}) {
    CHECK_THAT(err(125, batch + word + " true <<<a"), contains("Use --gpus-per-task"));
  }
  CHECK_THAT(err(127, batch + "--gpus-per-task=1 true <<<a"), contains("Cannot run salloc"));
  CHECK(code(batch + "-c2 --wait true </dev/null") == 0);
}

TEST_CASE_METHOD(Sandbox, "slurm needs a number of jobs for a list that is not known yet") {
  const std::string batch = "PATH=$BIN bg-run --slurm --each-from 'echo a' ";
  CHECK_THAT(err(125, batch + "-j 0 true"), contains("--jobs 0 cannot go with --each-from"));
  CHECK_THAT(err(127, batch + "-j 2 true"), contains("Cannot run salloc"));
}

TEST_CASE_METHOD(Sandbox, "slurm options that only resemble refused ones are taken") {
  for (const char* word : {"--nodelist=n1", "--nice", "-n1", "--nodes=1", "-plong", "--time=5"}) {
    CHECK(code(std::string("PATH=$BIN bg-run --slurm --slurm-arg ") + word + " true") == 127);
  }
}

TEST_CASE_METHOD(Sandbox, "slurm is not asked about a task that never had its turn") {
  out("PATH=$BIN bg-run --slurm --delay 1h true >a; PATH=$BIN bg-run --slurm --delay 1h true >b");
  CHECK(out("PATH=$BIN bg-kill $(<a); field $(<a) error") == "Killed on request");
  CHECK_THAT(out("lose $(<b); PATH=$BIN bg-status --field error $(<b)"),
             contains("Lost") && !contains("Slurm"));
}

}  // namespace bg::test
