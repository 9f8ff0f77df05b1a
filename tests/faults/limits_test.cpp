#include "tests/faults/faulty.hpp"

namespace bg::test {

TEST_CASE_METHOD(Sandbox,
                 "a descriptor limit gives a working launch or a cause, never half a task") {
  SKIP_UNLESS(!sanitized(), "the sanitizers need descriptors of their own");
  finish("first", "true");
  int refused = 0;
  for (int limit = 4; limit <= 20; ++limit) {
    set("limit", std::to_string(limit));
    const Result launch = sh("ulimit -n $limit; exec bg-run -n $limit touch ran-$limit");
    INFO("limit " << limit << ": " << launch.err);
    if (launch.code == 0) {
      CHECK(code("bg-wait -t 30 last; test -e ran-$limit") == 0);
    } else {
      ++refused;
      CHECK(launch.code == 125);
      CHECK_THAT(launch.err, contains("Too many open files"));
      CHECK(code("test -e ran-$limit") == 1);
    }
  }
  CHECK((refused > 0 && refused < 15));
  CHECK(out("ls $BG_HOME/output | wc -l") == out("sql 'SELECT count(*) FROM tasks'"));
}

TEST_CASE_METHOD(Faulty, "a process limit is named, and leaves no half-started task") {
  SKIP_UNLESS(canTrace(), "strace cannot trace here");
  const std::string noFork = "-e inject=clone,clone3,?vfork:error=EAGAIN";
  CHECK_THAT(err(125, "strace -o /dev/null " + noFork + " bg-run touch ran"),
             contains("Resource temporarily unavailable"));
  set("SUPERVISOR_FAULT", noFork);
  CHECK_THAT(err(125, "traced_supervisors; bg-run touch ran"), contains("Cannot create a process"));
  CHECK(out("bg-status --json; ls; ls $BG_HOME/output") == R"({"tasks":[]})");

  CHECK_THAT(err(126, "traced_supervisors; bg-run -w --delay 10ms touch ran"),
             contains("Cannot create a process"));
  CHECK(out("field last reason") == "start_failed");
}

TEST_CASE_METHOD(Faulty, "a waiting task forks only on its turn, and outlasts a passing shortage") {
  SKIP_UNLESS(canTrace(), "strace cannot trace here");
  start("a", "-q q gate go");
  set("SUPERVISOR_FAULT", "-e inject=clone,clone3,?vfork:error=EAGAIN:when=1..3");
  out("traced_supervisors; bg-run -q q touch ran; bg-edit last --first");
  CHECK(out("eventually asleep $(field last supervisorPid); exits 1 grep -c INJECTED ~/trace") ==
        "0");
  CHECK(out("release go; bg-wait last; ls; grep -c INJECTED ~/trace") == "ran\n3");
  CHECK(out("traced_supervisors; bg-run -w -q q echo at once") == "at once");
}

TEST_CASE_METHOD(Faulty, "a file size limit drops output, not the task") {
  finish("first", "true");
  CHECK(
      out("ulimit -f 1024; exits 125 bg-run -w head -c 3M /dev/zero >/dev/null; field last status "
          "bytesWritten bytesDropped") == "completed 1048576 2097152");
}

TEST_CASE_METHOD(Faulty, "a soft limit binds the command, and not its supervisor") {
  finish("first", "true");
  set("script", "ulimit -f; ulimit -t; ulimit -n; head -c 3M /dev/zero");
  for (const std::string each : {"", "--each <(echo item)"}) {
    CHECK(out("(ulimit -S -f 1024 -t 50 -n 99; bg-run --shell bash " + each +
              " -c \"$script\" 2>&1 >/dev/null); bg-wait last; bg-logs | tr -d '\\0';"
              "field last bytesDropped") == "1024\n50\n99\n0");
  }
  CHECK_THAT(err(0, "ulimit -f 1024; bg-run true"), contains("only 1 MiB of output"));
}

TEST_CASE_METHOD(Faulty, "a task can wait for more tasks than it may open descriptors") {
  SKIP_UNLESS(!sanitized(), "the sanitizers need descriptors of their own");
  CHECK(out(R"sh(for _ in {1..40}; do bg-run --hold true; done >ids
    id=$(ulimit -n 32; bg-run $(sed 's/^/--after /' ids) true)
    bg-edit --release $(<ids); bg-wait $id; field $id status)sh") == "completed");
}

TEST_CASE_METHOD(Faulty, "waits need no inotify instance") {
  SKIP_UNLESS(code("unshare -r sh -c 'echo 0 >/proc/sys/user/max_inotify_instances'") == 0,
              "no user namespace can be made here");
  set("script", R"sh(echo 0 >/proc/sys/user/max_inotify_instances
    first=$(bg-run -q q gate go); release go & bg-run -w -q q --after $first echo streamed; bg-wait --all
    exits 1 bg-inbox --wait 2>&1 | grep -o max_user_instances)sh");
  CHECK(out("unshare -r bash -c \"strict; $script\"") == "streamed\nmax_user_instances");
}

TEST_CASE_METHOD(Faulty, "the limit of running tasks is refused by name") {
  start("a", "sleep 99");
  out(R"sh(sql "INSERT INTO tasks (id, name, command, argv, cwd, owner, status, phase, create_time, output_path)
    SELECT printf('c%08x', value), '', '', '[]', '/', 'x', 'running', 'active', 0, '' FROM generate_series(1, 9998)")sh");
  start("b", "sleep 99");
  CHECK_THAT(err(125, "bg-run touch ran"), contains("10,000 running tasks"));
}

}  // namespace bg::test
