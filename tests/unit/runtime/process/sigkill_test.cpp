#include "runtime/process/sigkill.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include "runtime/process/child.hpp"
#include "tests/support/catch.hpp"

namespace bg::test {
namespace {

TEST_CASE("killing goes on until nothing new is found") {
  constexpr size_t kLatecomers = 3;
  std::vector<Process> processes;
  // Each look finds one more process, as when a task forks while it is being listed.
  killAll([&processes] {
    if (processes.size() < kLatecomers) {
      Child child({.argv = {"sleep", "30"}, .output = STDOUT_FILENO, .errors = STDERR_FILENO});
      child.release();
      REQUIRE(!child.startFailure());
      processes.push_back(findProcess(child.pid()).value_or(Process{}));
    }
    return processes;
  });
  CHECK(processes.size() == kLatecomers);
  for (const Process& process : processes) {
    int status = 0;
    waitpid(process.pid, &status, 0);
    CHECK(outcomeOfWaitStatus(status).signal == "SIGKILL");
  }
}

}  // namespace
}  // namespace bg::test
