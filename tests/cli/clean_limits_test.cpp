#include "tests/support/sandbox.hpp"

namespace bg::test {

TEST_CASE_METHOD(Sandbox, "clean keeps the newest of each name, and a schedule's last failure") {
  out(R"sh(mkdir -p other/.git; bg-run -w -n rare true; (cd other; bg-run -w -n often true)
    for code in 1 2 0 0 0; do exits $code bg-run -w -n often -c "exit $code"; done
    sql "UPDATE tasks SET every = '1m' WHERE name = 'often'")sh");
  CHECK(out("bg-clean --keep-each 2 --dry-run | wc -l; bg-clean --keep-each 2; sql 'SELECT name, "
            "exit_code FROM tasks'") == "2\nrare|0\noften|0\noften|2\noften|0\noften|0");
  CHECK(out("bg-clean --keep-each 0 --keep 1 --force; sql 'SELECT count(*) FROM tasks'") == "1");
}

TEST_CASE_METHOD(Sandbox,
                 "clean to a size drops the oldest outputs, and no reader takes them for empty") {
  finish("failed", "-c 'head -c 2M /dev/zero; exit 1'");
  finish("timed", "--timestamps --split seq 300000");
  out("seq 2 >list");
  finish("batch", "--each list -c 'head -c 1M /dev/zero'");
  finish("newest", "head -c 2M /dev/zero");
  start("running", "-c 'head -c 2M /dev/zero; echo; echo up; gate go'");
  out("printed $running ^up");
  CHECK(out("bg-clean --max-size 7.5M --dry-run") == out("echo $timed; echo $batch"));
  CHECK_THAT(err(0, "bg-clean --max-size 7.5M"), contains("Dropped the output of 2 tasks"));
  CHECK(std::stoi(out("du -sk $BG_HOME")) <= 7680);
  CHECK(out("bg-logs $failed $newest >/dev/null; field $batch status bytesWritten bytesDropped") ==
        "completed 2097152 2097152");
  for (const std::string how :
       {"$timed", "$timed --stdout", "$timed --since 1h", "$timed --grep 1", "$batch --item 2"})
    CHECK_THAT(err(1, "bg-logs " + how), contains("bg-clean --max-size"));
  CHECK(out("bg-store check >&2; bg-store backup copy >&2; exits 1 bg-logs --json $batch | jq "
            ".missingBytes") == "2097152");
  CHECK_THAT(err(1, "bg-clean --max-size 1M"), contains("The store still takes"));
  CHECK(out("bg-logs $running | wc -c; field $failed bytesDropped") == "2097156\n2097152");
}

}  // namespace bg::test
