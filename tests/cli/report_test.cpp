#include "tests/support/sandbox.hpp"

namespace bg::test {

TEST_CASE_METHOD(Sandbox, "report merges into the telemetry") {
  out(R"sh(bg-run -w -c 'set -e; bg-report --progress 1/4 --message "a <b>"
    bg-report --json "{\"tokenUsage\": {\"input\": 1}, \"gone\": 1}"
    echo "{\"tokenUsage\": {\"output\": 2}, \"gone\": null}" | bg-report --json -')sh");
  CHECK(out("field last telemetry") ==
        R"({"message":"a <b>","progress":0.25,"tokenUsage":{"input":1,"output":2}})");
  CHECK_THAT(err(1, "bg-report --task last -m late"), contains("is completed, not running"));
  CHECK_THAT(err(2, "bg-report -m outside"), contains("BG_TASK_ID"));
}

TEST_CASE_METHOD(Sandbox, "reports at the same time lose no key") {
  out(R"sh(bg-run -w bash -c 'for i in {1..20}; do exits 0 bg-report --json "{\"k$i\": 1}" & done; wait')sh");
  CHECK(out("field last telemetry | jq length") == "20");
}

TEST_CASE_METHOD(Sandbox, "a report outwaits a slow writer, but not a stopped one") {
  set("BG_TASK_ID", start("a", "gate end"));
  // It signs the lock as bg's writers do, and is inside a transaction.
  out(R"sh(python3 -c 'if True:
      import fcntl, os, sqlite3
      os.chdir(os.environ["BG_HOME"])
      lock = open("locks/writer"); fcntl.flock(lock, fcntl.LOCK_EX); fcntl.lockf(lock, fcntl.LOCK_SH)
      database = sqlite3.connect("tasks.db"); database.execute("BEGIN IMMEDIATE")
      print(os.getpid(), flush=True); os.system("gate write"); database.rollback()' >writer &
    eventually test -s writer)sh");
  CHECK_THAT(err(0,
                 "kill -STOP $(<writer); eventually grep -q stopped /proc/$(<writer)/status; "
                 "bg-report -m dropped"),
             contains("which is stopped") && contains("The report is dropped"));
  CHECK(out(R"sh(kill -CONT $(<writer); bg-report --json '{"kept": 1}' 2>&1 &
    exits 124 timeout 2.5 tail --pid=$! -f /dev/null
    release write; wait $!; field $a telemetry)sh") == R"({"kept":1})");
}

TEST_CASE_METHOD(Sandbox, "bad telemetry is refused, and earlier values stay") {
  set("BG_TASK_ID", start("a", "gate go"));
  out("bg-report -p 50% --json \"{\\\"pad\\\": \\\"$(printf %040000d 0)\\\"}\"");
  CHECK_THAT(err(2, "bg-report -m new --json '{oops'"), contains("not valid JSON"));
  CHECK_THAT(err(2, "bg-report --json '[1]'"), contains("object"));
  CHECK_THAT(err(2, "bg-report --json '{\"progress\": 2}'"), contains("from 0 to 1"));
  CHECK_THAT(err(2, "bg-report --json '{\"message\": 2}'"), contains("string"));
  CHECK_THAT(err(2, "bg-report --json '{\"n\": 1e999}'"), contains("overflow"));
  CHECK_THAT(err(2, "bg-report --json {} --json {}"), contains("one object"));
  CHECK_THAT(err(2, "bg-report -p 11/10"), contains("11/10"));
  CHECK_THAT(err(2, "bg-report -m $(printf %030000d 0)"), contains("64 KiB"));
  CHECK_THAT(err(2, "yes | bg-report --json -"), contains("64 KiB"));
  CHECK_THAT(err(2, "bg-report --json $(printf '{\"a\":%.0s' {1..5000})"), contains("nested"));
  CHECK(out("release go; bg-wait $a; field $a telemetry | jq -c 'del(.pad)'") ==
        R"({"progress":0.5})");
}

TEST_CASE_METHOD(Sandbox, "a result is stored whole, and is first retrieved exactly once") {
  out("head -c 16M /dev/urandom >data");
  start("a", "-c 'cat data >$BG_RESULT_FILE; gate go'");
  CHECK_THAT(err(75, "bg-result $a"), contains("still running"));
  CHECK(code("release go; bg-wait $a; bg-result $a | cmp - data") == 0);
  finish("b", "-c 'echo answer >$BG_RESULT_FILE'");
  CHECK(code("bg-result $b >/dev/full") == 1);
  CHECK(out("{ for i in {1..8}; do exits 0 bg-result --json $b & done; wait; } | jq -c '[.result, "
            ".firstRetrieval]' | sort | uniq -c | tr -s ' '") ==
        " 7 [\"answer\\n\",false]\n 1 [\"answer\\n\",true]");
}

TEST_CASE_METHOD(Sandbox, "a missing result names its cause, and leaves the status alone") {
  const auto cause = [&](const std::string& script, const std::string& status) {
    finish("a", "--retries 1 -c '" + script + "'");
    CHECK(out("field $a status") == status);
    return err(1, "bg-result $a");
  };
  CHECK_THAT(cause("true", "completed"), contains("wrote nothing"));
  CHECK_THAT(cause("echo x >$BG_RESULT_FILE; exit 3", "failed"), contains("code 3"));
  CHECK_THAT(cause("truncate -s 16777217 $BG_RESULT_FILE", "completed"), contains("16 MiB"));
  CHECK_THAT(cause("mkfifo $BG_RESULT_FILE", "completed"), contains("not a regular file"));
  CHECK_THAT(cause("test -e once || { touch once $BG_RESULT_FILE; exit 1; }", "completed"),
             contains("wrote nothing"));
}

}  // namespace bg::test
