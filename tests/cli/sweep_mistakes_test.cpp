#include "tests/support/sandbox.hpp"

namespace bg::test {

TEST_CASE_METHOD(Sandbox, "a sweep that would run with other values than were meant is refused") {
  out("printf 'model,lr\\nsmall,1\\n' >runs.csv");
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"--each runs.csv echo {model}", "Add --columns"},
      {"--each runs.csv -c 'echo $BG_PARAM_LR'", "Add --columns"},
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

TEST_CASE_METHOD(Sandbox, "a script's list is read from its newest run, also of a schedule") {
  out("echo old >word");
  finish("a", "--each-from 'echo word' cat");
  CHECK(out("echo new >word; ended $(bg-restart $a); bg-logs --joined $a") == "new");
  finish("b", "-n job --every 1h --each-from 'echo x' -c 'echo \"got $1\" >$BG_RESULT_FILE'");
  CHECK(out("bg-status --items job --csv | cut -d, -f2; bg-result job --item 1") ==
        "item\nx\ngot x");
}

}  // namespace bg::test
