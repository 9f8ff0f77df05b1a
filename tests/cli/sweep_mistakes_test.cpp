#include "tests/support/sandbox.hpp"

namespace bg::test {

TEST_CASE_METHOD(Sandbox, "a sweep that would run with other values than were meant is refused") {
  out(R"(printf 'model,lr\nsmall,1\n' >runs.csv; printf 'who,time,mass\n,ms,(kg)\na,1,2\n' >units.csv)");
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"--each runs.csv echo {model}", "Add --columns"},
      {"--each runs.csv -c 'echo $BG_PARAM_LR'", "Add --columns"},
      {"--each units.csv --columns echo {time}", "line 2: it looks like a row of units"},
      {"--grid 'x=[1,2]' echo", "brackets"},
      {"--grid 'x={1..3}' echo", "brackets"},
      {"--grid x=1,s=2 echo", "two grids"},
      {"--grid lr=1 -e LR={lr} env", "$BG_PARAM_LR"},
      {"--grid lr=1 echo {lr:.2f}", "takes no format"},
      {"--grid lr=1 -c 'echo $lr'", "$BG_PARAM_LR"}};
  for (const auto& [arguments, message] : mistakes)
    CHECK_THAT(err(125, "bg-run " + arguments), contains(message));
  CHECK(
      out(R"(bg-status --ids; bg-run -w --grid 'x="[1",MARCH1,"a=2]"' echo; bg-status --items last --csv | cut -d, -f2)") ==
      "[1\nMARCH1\na=2]\nx\n[1\n'MARCH1\na=2]");
}

TEST_CASE_METHOD(Sandbox, "a line beside a grid is told from its fellows wherever it is named") {
  CHECK(out(R"sh(echo a >list; exits 1 bg-run -w -n s --each list --grid seed=1,2 \
      -c 'echo hi; [ $2 = 1 ] || { bg-report --alert nan; exit 3; }' >/dev/null 2>&1
    bg-logs --tag s; bg-logs --tag --grep hi s | grep -c 'a [12]'; field s error
    sql 'SELECT text FROM alerts')sh") ==
        "a 1\thi\na 2\thi\n2\n1 of 2 items failed: #2 a 2 (Exited with code 3)\nIn item 2:\nnan");
}

TEST_CASE_METHOD(Sandbox, "an item that reports NaN completes, and sorts after the numbers") {
  CHECK(out(R"sh(bg-run -w --grid loss=NaN,2,-Infinity \
      -c 'bg-report --json "{\"l\": $1, \"note\": \"\\\" NaN inf\"}"'
    bg-status --items last --sort l --json | jq -c '.items[].telemetry | [.l, .note]')sh") ==
        R"(["-Infinity","\" NaN inf"]
[2,"\" NaN inf"]
["NaN","\" NaN inf"])");
}

TEST_CASE_METHOD(Sandbox, "a script's list is read from its newest run, also of a schedule") {
  out("echo old >word");
  finish("a", "--each-from 'echo word' cat");
  CHECK(out("echo new >word; ended $(bg-restart $a); bg-logs --joined $a") == "new");
  finish("b", "-n job --every 1h --each-from 'echo x' -c 'echo \"got $1\" >$BG_RESULT_FILE'");
  CHECK(out("bg-status --items job --csv | cut -d, -f2; bg-result job --item 1") ==
        "item\nx\ngot x");
}

}  // namespace bg::test
