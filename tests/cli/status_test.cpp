#include "tests/support/sandbox.hpp"

namespace bg::test {

TEST_CASE_METHOD(Sandbox, "status gives every key of the snapshot, and SQL the same values") {
  finish("a", "-n 'ünï' -t 1.5 -q q --key k -c 'bg-report -m hi; echo x; exit 3'");
  CHECK(out("bg-status --json $a | jq -r '.tasks[0] | keys_unsorted | join(\" \")'") ==
        "id name description command argv cwd owner status phase reason error exitCode signal pid "
        "supervisorPid createTime startTime endTime outputPath bytesWritten bytesDropped "
        "timeoutSeconds isAgent notifyOnCompletion triggerOnCompletion notified deliveryError "
        "telemetry userCpuMs systemCpuMs maxRssKib persist queue key after attempt priority "
        "slurmJobId slurmNode items jobs held weight slot afterEnd durable notBefore restart "
        "readyTime afterReady interactive project rerunOf rerunAs alerts awaitsChange attemptError "
        "port projectFile every missedRuns memoryLimit memoryEnforcer");
  CHECK(
      out(R"sh(sql -json 'SELECT * FROM tasks' >row; bg-status --json $a | jq -r --slurpfile row row '
    .tasks[0] | to_entries[] | (.key | gsub("(?<c>[A-Z])"; "_" + (.c | ascii_downcase))) as $column
    | (.value | if type == "boolean" then (if . then 1 else 0 end)
                elif type == "array" or type == "object" then tojson else . end) as $value
    | select(($row[0][0] | has($column) | not) or $row[0][0][$column] != $value) | .key')sh")
          .empty());
}

TEST_CASE_METHOD(Sandbox, "status takes a prefix in any case, or last") {
  const std::string mine = finish("a", "true");
  const std::string theirs = finish("b", "--owner other true");
  CHECK(out("bg-status --ids \" ${a^^} \"") == mine);
  CHECK(out("bg-status --ids ${a:0:8}") == mine);
  CHECK(out("bg-status --ids LAST") == mine);
  CHECK(out("BG_OWNER=other bg-status --ids last") == theirs);
  CHECK(err(2, "bg-status ' '") == "bg-status: Task ID is required\n");
  CHECK(err(1, "bg-status bzz") == "bg-status: Unknown background task ID: bzz\n");
  CHECK(err(1, "bg-status %") == "bg-status: Unknown background task ID: %\n");
  CHECK_THAT(err(1, "bg-status b"), contains("bg-status: Ambiguous task ID prefix: b\n") &&
                                        contains(mine) && contains(theirs));
  CHECK(out("bg-run -w bg-status --ids last --owner default") == mine);
}

TEST_CASE_METHOD(Sandbox, "status lists the running and the 20 that ended last") {
  const std::string running = start("running", "sleep 99");
  const std::string slow = start("slow", "gate go");
  out("for i in {1..22}; do bg-run -w true; done; release go; bg-wait $slow");
  CHECK(out("bg-status --ids | wc -l") == "21");
  CHECK(out("bg-status --ids | sed -n 1,2p") == running + '\n' + slow);
  CHECK(out("bg-status --all --ids | wc -l") == "24");
  CHECK(out("exits 1 bg-status b 2>&1 | grep -c '^  b'") == "20");
}

TEST_CASE_METHOD(Sandbox, "status filters") {
  finish("a", "-n 'Überall Tests' false");
  finish("b", "-n build --owner ci -q q true");
  start("c", "-n 100% sleep 99");
  const auto names = [&](const std::string& filter) {
    return out("bg-status --field name " + filter);
  };
  CHECK(names("--status FAILED") == "Überall Tests");
  CHECK(names("--status running --status completed") == "100%\nbuild");
  CHECK(names("--owner ci") == "build");
  CHECK(names("--queue q") == "build");
  CHECK(names("--name üBERALL") == "Überall Tests");
  CHECK(names("--name %") == "100%");
  CHECK(names("--all --limit 2") == "100%\nbuild");
  out("sql \"UPDATE tasks SET end_time = end_time - 7200000 WHERE id = '$a'\"");
  CHECK(names("--since 1h") == "100%\nbuild");
  CHECK(names("--since 2020-01-01 --status failed") == "Überall Tests");
  CHECK(out("bg-status --field exit_code $a $c $b") == "1\n\n0");
  CHECK_THAT(err(2, "bg-status --field colour"), contains("exitCode"));
  CHECK_THAT(err(2, "bg-status --since 01/02/2026"), contains("year first"));
  CHECK(err(0, "bg-status --status killed") == "No task matches.\n");
}

TEST_CASE_METHOD(Sandbox, "status fits the terminal and shows control characters") {
  finish(
      "a",
      R"sh(-n $'日本語の名前 \e[31mred\nand a very long tail that cannot possibly fit anywhere' false)sh");
  start("b",
        "--owner someone-with-a-long-name -c 'bg-report -p 3/10 -m linking; echo ok; sleep 99'");
  out("printed $b ok");
  const std::string table = out("on_terminal 'NO_COLOR=1 bg-status' | tee table");
  CHECK_THAT(table, contains("[###-------] 30% linking") && contains("\\x1b[31m") &&
                        contains("bg-logs") && !contains("\033"));
  CHECK(std::stoi(out("wc -L <table")) <= 80);
  CHECK_THAT(out("on_terminal bg-status"), contains("\033[31mfailed"));
  CHECK_THAT(out("bg-status"), contains("fit anywhere") && !contains("\033"));
  CHECK_THAT(out("bg-status $a"),
             contains("Exited with code 1") && contains(home() + "/output/") && !contains("\033"));
}

TEST_CASE_METHOD(Sandbox, "logs prints bytes exactly, or the part asked for") {
  out("head -c 3000000 /dev/urandom >data");
  finish("a", "cat data");
  CHECK(code("bg-logs $a | cmp - data") == 0);
  finish("b", "seq 10000");
  CHECK(out("bg-logs -n 2 $b") == "9999\n10000");
  CHECK(code("bg-logs -n 9000 $b | cmp - <(seq 1001 10000)") == 0);
  CHECK(out("bg-logs --head -n 2 $b") == "1\n2");
  CHECK(out("bg-logs --max-bytes 6 $b") == "10000");
  CHECK(out("bg-logs --max-bytes 4 --head $b") == "1\n2");
  CHECK(out("bg-logs --offset 4 --max-bytes 4 $b") == "3\n4");
  CHECK(out("bg-logs --offset 1G $b; bg-logs -n 0 $b").empty());
  CHECK_THAT(err(0, "bg-logs -n 1 $b"), contains("Truncated") && contains(home() + "/output/"));
  CHECK(err(0, "bg-logs -n 99999 $b").empty());
  const std::string id = finish("c", "printf 'a\\nb'");
  CHECK(out("bg-logs -n 1 $c") == "b");
  CHECK(err(1, "rm $BG_HOME/output/$c.output; bg-logs $c") ==
        "bg-logs: Output file does not exist for " + id + ": " + home() + "/output/" + id +
            ".output\n");
  CHECK(
      out("other=$(bg-run echo there); ended $other; exits 1 bg-logs $c $other | grep -c there") ==
      "1");
  CHECK(code("bg-logs -f --offset 1 --max-bytes 1 last") == 2);
}

TEST_CASE_METHOD(Sandbox, "logs as JSON continues from nextOffset and splits no character") {
  start("a", R"sh(-c 'printf "one \342\202"; gate go; printf "\254 two\377"')sh");
  out("printed $a one");
  const std::string show = " | jq -c '[.text, .bytesRead, .truncated, .tail, .nextOffset]'";
  CHECK(out("bg-logs --json $a" + show) == R"(["one ",4,false,true,4])");
  CHECK(out("release go; ended $a; bg-logs --json --offset 4 $a" + show) ==
        "[\"€ two\uFFFD\",8,false,false,12]");
  CHECK(out("bg-logs --json --offset 12 $a" + show) == R"(["",0,false,false,12])");
  CHECK(out("bg-logs --json --head --max-bytes 6 $a" + show) == R"(["one ",4,true,false,4])");
  CHECK(out("bg-logs --json --max-bytes 7 $a" + show) == "[\" two\uFFFD\",5,true,true,12]");
  CHECK(out("bg-logs --json --offset 4 --max-bytes 1 $a" + show) == R"(["€",3,true,false,7])");
  finish("b", "seq 100000");
  CHECK(out("bg-logs --json $b | jq -c '[.bytesRead, .truncated, .task.status]'") ==
        R"([51200,true,"completed"])");
}

TEST_CASE_METHOD(Sandbox, "logs follows to the end, and interleaves several tasks by line") {
  const std::string a = start("a", "-c 'printf a1; gate a; echo +; printf a2'");
  const std::string b = start("b", "-c 'echo b1; gate b; echo b2'");
  CHECK(out(R"sh(bg-logs -f $a $b >both & eventually grep -q b1 both
    release a; eventually grep -q a2 both; release b; wait $!; cat both)sh") ==
        "[" + b + "] b1\n[" + a + "] a1+\n[" + a + "] a2\n[" + b + "] b2");
  CHECK(out("bg-logs -f -n 1 $b") == "b2");
  start("c", "-c 'echo first; sleep 99'");
  CHECK(out("exits 141 bg-logs -f $c | head -1; field $c status") == "first\nrunning");
}

TEST_CASE_METHOD(Sandbox, "output past an explicit cap fails the task") {
  finish("a", "--max-output 100k yes");
  CHECK(out("field $a status reason bytesWritten; stat -c %s $BG_HOME/output/$a.output") ==
        "failed output_cap 102400\n102400");
  CHECK_THAT(err(1, "bg-wait $a"), contains("100 KiB") && contains("--max-output"));
  CHECK(code("bg-run -w --max-output 4 printf 1234") == 0);
  CHECK(code("bg-run -w --max-output 4 printf 12345") == 1);
  CHECK(code("bg-run -w --max-output NONE printf 12345") == 0);
}

TEST_CASE_METHOD(Sandbox,
                 "rotation keeps the newest output, with true offsets and a reported gap") {
  out("{ echo start; seq 500000; } >all");
  start("a", "--rotate --max-output 64k -c 'echo start; gate go; seq 500000; gate end'");
  const Result follower = sh(R"sh(bg-logs -f $a >followed & eventually grep -q start followed
    kill -STOP $!; release go; eventually is $a bytesWritten $(stat -c %s all); kill -CONT $!
    release end; wait $!)sh");
  CHECK(follower.code == 0);
  const int total = std::stoi(out("stat -c %s all"));
  const int kept = std::stoi(out("stat -c %s $BG_HOME/output/$a.output"));
  CHECK((kept >= 32768 && kept <= 65536));
  CHECK_THAT(follower.err, contains(std::to_string(total - kept - 6) + " bytes dropped"));
  set("kept", std::to_string(kept));
  CHECK(code("{ echo start; tail -c $kept all; } | cmp - followed") == 0);
  CHECK(out("field $a status bytesWritten bytesDropped") ==
        "completed " + std::to_string(total) + ' ' + std::to_string(total - kept));
  CHECK(out("bg-logs --offset $(($(stat -c %s all) - 7)) $a") == "500000");
  CHECK(out("bg-logs --json --offset 0 --max-bytes 1M $a | jq -c '[.truncated, .nextOffset]'") ==
        "[true," + std::to_string(total) + ']');
  // No inode but the file's own, since a copy may get any that is free.
  CHECK(out("readlink $BG_HOME/output/$a.start | cut -d' ' -f1,3") ==
        out("stat -c '%i %i' $BG_HOME/output/$a.output"));
  CHECK(out("cp -a $BG_HOME copy; BG_HOME=copy bg-logs --json $a | jq .nextOffset") ==
        std::to_string(total));
}

TEST_CASE_METHOD(Sandbox, "a follower accounts for every byte while the output rotates") {
  CHECK(out(R"sh(bg-run -w --rotate --max-output 8k seq 300000 >read 2>gaps
    echo $(($(wc -c <read) $(sed -nE 's/.*dropped ([0-9]+).*/+ \1/p' gaps)))
    tail -1 read)sh") == out("seq 300000 | wc -c") + "\n300000");
}

TEST_CASE_METHOD(Sandbox,
                 "a tiny rotating cap keeps the newest bytes, and a rerun keeps rotating") {
  finish("a", "--rotate --max-output 7 seq 1000000");
  CHECK(out("bg-logs $a; field $a bytesWritten") == "000000\n6888896");
  CHECK(out("bg-wait $(bg-run --rerun $a --max-output 8); bg-logs last") == "1000000");
}

TEST_CASE_METHOD(Sandbox, "emptying a running task's log reads as a gap") {
  start("a", "-c 'seq 1000; gate go; echo end'");
  CHECK(out("printed $a 1000; : >$(field $a outputPath); release go; bg-wait $a; exits 1 bg-logs "
            "$a; field "
            "$a bytesDropped") == "end\n3893");
}

TEST_CASE_METHOD(Sandbox, "a list shows ports, and projects when it has several") {
  out("mkdir -p {one,two}/app/.git a-long-branch-{1,2}-of-the-shop-front/.git");
  out("cd one/app; bg-run -w -n api true");
  CHECK(out("bg-status | head -1 | xargs") == "ID STATUS ADDED TIME NAME");
  out("for place in two/app a-long*; do (cd $place; bg-run -w -n api true); done;"
      "sql 'UPDATE tasks SET port = 3000 + seq WHERE seq < 3'");
  CHECK(out("bg-status | awk '{ $1 = $2 = $3 = $4 = \"\"; print }' | xargs") ==
        "PROJECT PORT NAME a-long-branch-2…-the-shop-front api a-long-branch-1…-the-shop-front api "
        "two/app 3002 api one/app 3001 api");
  CHECK(out("cd one/app; bg-status api | grep ^port | xargs") == "port 3001");
}

TEST_CASE_METHOD(Sandbox, "names on a terminal are aligned, each in a colour of its own") {
  finish("a", R"(-n db printf '\033[41mred\rstill\n')");
  finish("b", "-n worker echo plain");
  CHECK(out("TERM=xterm on_terminal 'bg-logs db worker' | sed 's/\033/^/g'") ==
        "^[36m[db]^[0m     ^[41mred^[0m^[36m[db]^[0m     still^[0m\n^[33m[worker]^[0m plain");
  CHECK(out("bg-logs db worker | cut -c1-5") == "[db] \n[work");
}

}  // namespace bg::test
