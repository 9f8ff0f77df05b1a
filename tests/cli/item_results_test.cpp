#include "tests/cli/mcp_client.hpp"

// What the items of a batch report and leave as results, and the tables of that.

namespace bg::test {

TEST_CASE_METHOD(Sandbox, "an item's report, result and peak memory are its own") {
  out(R"sh(cat >item <<'END'
case $1 in
  1) dd if=/dev/zero of=/dev/null bs=200M count=1 status=none
     sh -c 'bg-report --json "{\"a\": 0.375333, \"b\": 1.10}"'; bg-report --alert look
     bg-run -w -n inner bg-report -m inner; echo one >"$BG_RESULT_FILE" ;;
  2) bg-report --json "{\"try$BG_ITEM_ATTEMPT\": 1}"
     test "$BG_ITEM_ATTEMPT" = 2 || { echo stale >"$BG_RESULT_FILE"; exit 1; } ;;
  3) test -e seen || gate go; touch seen; echo three >"$BG_RESULT_FILE"; test -e mended ;;
esac
END)sh");
  start("a", "--each <(seq 3) -j 1 --retries 1 --retry-delay 10ms sh item");
  CHECK(out("eventually bg-result $a --item 1; exits 75 bg-result $a --item 3; release go;"
            "exits 1 bg-wait $a >/dev/null; bg-result $a --item 1") == "one");
  CHECK(out("sql 'SELECT n, telemetry, max_rss_kib > 200000 FROM items'") ==
        "1|{\"a\":0.375333,\"b\":1.10}|1\n2|{\"try2\":1}|0\n3||0");
  CHECK(out("field $a telemetry alerts; field inner telemetry") ==
        "null 1\n{\"message\":\"inner\"}");
  CHECK_THAT(out("for n in 2 3 4; do exits 1 bg-result $a --item $n 2>&1; done"),
             contains("wrote nothing") && contains("it failed") && contains("has no item 4"));
  CHECK(out("touch mended; bg-resume --wait $a >/dev/null; bg-result $a --item 3 --joined;"
            "bg-result last --item 1 --joined") == "three\none");
  CHECK(out("cat $(bg-result $a --item 1 --json --inline-limit 1 | jq -r .path);"
            "bg-store backup copy >/dev/null; BG_HOME=$PWD/other bg-store restore copy >/dev/null;"
            "BG_HOME=$PWD/other bg-result $a --item 1") == "one\none");
  CHECK(out("bg-clean $(bg-status -a --ids) >/dev/null; ls $BG_HOME/output;"
            "sql 'SELECT count(*) FROM results'") == "0");
}

TEST_CASE_METHOD(Sandbox, "a task's numbers read back as they were reported") {
  finish("a", R"(bg-report -p 0.375333 --json '{"x": [1e-5, 2.50, 123456789012345678901234]}')");
  const std::string numbers = R"({"progress":0.375333,"x":[1e-5,2.50,123456789012345678901234]})";
  CHECK(out("bg-status --field telemetry $a") == numbers);
  CHECK_THAT(out("bg-status --json $a"), contains(numbers));
  CHECK(out("bg-status --csv --field status --field exitCode") == "status,exit_code\ncompleted,0");
}

TEST_CASE_METHOD(Mcp, "a sweep is a table, for a terminal, a spreadsheet and an agent") {
  out(R"sh(echo '{"loss": 10, "status": "=1+1", "m": {"f1": -0.5}, "m.f1": "1-2"}' >1
    echo '{}' >2; echo '{"loss": 9.5, "status": "é, \"b\""}' >3; echo '{"loss": -1e1}' >4)sh");
  finish("a",
         R"(--grid v=-3,007,12345678901234567890,@x -c 'bg-report --json - <$BG_ITEM_NUMBER')");
  out("sql 'UPDATE items SET end_time = start_time + 1500, max_rss_kib = 9'");
  CHECK(out("bg-status --items $a --csv --sort loss") ==
        "n,v,status,exit_code,seconds,max_rss_kib,loss,m.f1,telemetry.m.f1,telemetry.status\n"
        "4,'@x,completed,0,1.500,9,-1e1,,,\n"
        "3,'12345678901234567890,completed,0,1.500,9,9.5,,,\"é, \"\"b\"\"\"\n"
        "1,-3,completed,0,1.500,9,10,-0.5,'1-2,'=1+1\n"
        "2,'007,completed,0,1.500,9,,,,");
  CHECK(out("bg-status --items $a --json --sort -LOSS | jq -c '[.items[].n], .items[1].params'") ==
        "[1,3,4,2]\n{\"v\":\"12345678901234567890\"}");
  CHECK(out("bg-status --items $a --csv --status failed --sort loss") ==
        "n,v,status,exit_code,seconds,max_rss_kib");
  CHECK_THAT(out("exits 2 bg-status --items $a --csv --sort los 2>&1"),
             contains("Did you mean loss?"));
  CHECK_THAT(out("on_terminal \"bg-status --items $a\""),
             contains("loss  m.f1") && contains("1 more column: telemetry.status"));
  const std::string table = talk(R"(brief bg_status '{"taskId":"last","sort":"loss","offset":2}')");
  CHECK_THAT(table, contains("=1+1") && !contains("9.5"));
  CHECK_THAT(talk(R"(ask bg_result '{"taskId":"last","item":2}')"), contains("Item 2 of"));
  out("terminal 80 bg-top; eventually shows 4/4; keys Enter; eventually shows 'loss +m.f1';"
      "keys o; eventually shows 'item 4:'; keys Down; eventually shows 'item 3:';"
      "keys O; eventually shows 'sorted by -loss'; eventually shows 'item 1:'");
}

}  // namespace bg::test
