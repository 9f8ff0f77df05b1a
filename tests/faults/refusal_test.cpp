#include "tests/faults/faulty.hpp"

// System calls that a sandbox refuses, where crash_test.cpp has processes that die.

namespace bg::test {

TEST_CASE_METHOD(Faulty, "a launch whose system call is always refused ends, and names the cause") {
  SKIP_UNLESS(canTrace(), "strace cannot trace here");
  const std::string call = GENERATE("sendto", "recvfrom", "socketpair", "setsid", "setpgid",
                                    "prctl", "pipe2", "pidfd_open", "pidfd_send_signal");
  if (call == "pipe2" && sanitized()) return;  // UBSan probes memory through a pipe of its own.
  INFO(call);
  set("call", call);
  const Result result =
      sh("timeout 20 strace -f -qq -o trace -e trace=$call -e inject=$call:error=EPERM bg-run "
         "touch ran");
  CHECK((result.code == 125 || result.code == 126));
  CHECK_THAT(result.err, contains("Cannot ") && contains("Operation not permitted"));
  CHECK(out("test ! -e ran; check_promises").empty());
}

TEST_CASE_METHOD(Faulty, "bg-kill blames no process for a system call that it lacks") {
  SKIP_UNLESS(canTrace(), "strace cannot trace here");
  start("a", "sleep 99");
  CHECK_THAT(err(1, "strace -o /dev/null -e inject=pidfd_open:error=ENOSYS bg-kill -s HUP $a"),
             contains("Cannot use pidfd_open"));
}

TEST_CASE_METHOD(Faulty, "a launch keeps its promises when any one message of the handoff fails") {
  SKIP_UNLESS(canTrace(), "strace cannot trace here");
  const std::string side = GENERATE("launcher", "supervisor");
  set("side", side);
  INFO(side);
  CHECK(out(R"sh([[ $side == launcher ]] || traced_supervisors
    launch() {
      local tracer=(strace -qq -o "$SANDBOX/trace" "$@") code=0
      [[ $side == launcher ]] || tracer=(env SUPERVISOR_FAULT="$*")
      timeout 20 "${tracer[@]}" bg-run -c "$FINISHES" >>printed || code=$?
      [[ $code =~ ^(0|125|126)$ || $code$(field last reason) == 1lost ]] || fail "Exit code $code with $*"
    }
    # The supervisor's later writes are the task's output.
    [[ $side == supervisor ]] || later=(write:{2,3})
    for point in write:1 "${later[@]}" recvfrom:{1..4} sendto:{1,2}; do
      in_new_store $point run_and_check launch -e trace=${point%:*} \
        -e inject=${point%:*}:error=EPERM:when=${point#*:} | sed "s/^/at $point: /"
      ! grep -q INJECTED $SANDBOX/trace || echo $point >>injected
    done; (($(wc -l <injected) >= 5)))sh")
            .empty());
}

TEST_CASE_METHOD(Faulty, "a task in a container outlives its launcher, also in an agent's shell") {
  SKIP_UNLESS(code("unshare -rpf --mount-proc true") == 0, "no pid namespaces here");
  CHECK(out(R"sh(CODEX_THREAD_ID=t unshare -rpf --mount-proc bash -ec '
    bash -c "bg-run gate a" >id; release a; bg-wait $(<id) 2>/dev/null; field last status owner')sh") ==
        "completed t");
}

}  // namespace bg::test
