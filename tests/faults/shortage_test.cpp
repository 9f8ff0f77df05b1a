#include "tests/faults/faulty.hpp"

namespace bg::test {

TEST_CASE_METHOD(Faulty, "a batch's items outlast a passing shortage, and use up no retry") {
  SKIP_UNLESS(canTrace(), "strace cannot trace here");
  SKIP_UNLESS(code("strace -o /dev/null -e trace=vfork true") == 0, "no vfork call here");
  set("SUPERVISOR_FAULT", "-f -e trace=vfork -e inject=vfork:error=EAGAIN:when=1..3");
  CHECK(out("seq 3 >list; traced_supervisors; bg-run -w -j 1 --retries 3 --each list echo") ==
        "1\n2\n3");
  CHECK(out("grep -c INJECTED ~/trace; sql 'SELECT max(attempt) FROM items'") == "3\n1");
}

TEST_CASE_METHOD(Faulty, "a launch into a durable queue starts one supervisor") {
  SKIP_UNLESS(canTrace(), "strace cannot trace here");
  out("bg-queue q --durable; strace -f -o ~/trace -e trace=execve bg-run -w -q q true");
  CHECK(out("grep -c 'execve(\"[^\"]*/bg-supervisor\"' ~/trace; field last durable") == "1\ntrue");
}

}  // namespace bg::test
