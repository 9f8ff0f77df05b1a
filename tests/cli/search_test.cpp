#include "tests/cli/mcp_client.hpp"

namespace bg::test {
namespace {

constexpr const char* kNoisyBuild =
    R"sh(-c 'seq -f "compiling unit%g.c" 4899; echo "unit4900.c:7:3: error: expected a semicolon"
             seq -f "cleaning up %g" 100; exit 1')sh";

}  // namespace

TEST_CASE_METHOD(Sandbox, "logs --grep prints what grep -n does") {
  out("seq 200000 | sed '/77$/s/$/ Error/; /^1.3$/s/.*//' >text; printf 'last error' >>text");
  finish("a", "cat text");
  for (const std::string options : {"", "-i", "-C 1", "-i -C 3", "-C 120"}) {
    for (const std::string pattern : {"Error", "error$", "^$", "^1[0-9]$|^199999", "99999|12345"}) {
      CAPTURE(options, pattern);
      const std::string both = options + " '" + pattern + "'";
      CHECK(code("cmp <(bg-logs $a " + options + " --grep '" + pattern + "') <(grep -nE " + both +
                 " text)") == 0);
    }
  }
  CHECK(out("bg-logs --grep '^5$' --grep '(?i)^LAST'") == "5:5\n200001:last error");
  CHECK(err(1, "bg-logs --grep nowhere").empty());
  CHECK_THAT(err(2, "bg-logs -i --grep '(a'"), contains("'(a'"));
}

TEST_CASE_METHOD(Sandbox, "logs --grep prints plain text in which the match can be seen") {
  finish(
      "a",
      R"sh(-c 'printf "\033[31mer\033[0mror\033]0;title\a \0\377\nan error\ra success\nx\033[Eerror\n"
    head -c 300000 /dev/zero | tr "\0" a; echo " error at last"')sh");
  CHECK(out("bg-logs --grep error | head -3") == "1:error \\x00\uFFFD\n2:an error\n3:x error");
  CHECK(out("bg-logs --grep error | tail -n +4 | tr -s a") == "4:…a error at last");
}

TEST_CASE_METHOD(Sandbox, "logs --grep keeps its numbers within limits, and follows") {
  start("a", "--timestamps -c 'seq 30; gate a; echo 41; gate b'");
  out("eventually bg-logs --grep 30");
  CHECK(out("bg-logs --grep 1$ -n 15; bg-logs --grep 1$ --head -n 3; bg-logs --grep 1$ --offset "
            "21") == "21:21\n1:1\n11:11\n21:21");
  CHECK(out("bg-logs --grep ^2$ -C 1 --json | jq -c '[.line, .offset, .match, .text]' | xargs") ==
        "[1,0,false,1] [2,2,true,2] [3,4,false,3]");
  CHECK(code("bg-logs --grep 30 --timestamps | grep -E '^20[-0-9]{8}T[:.0-9]+ 30:30$'") == 0);
  CHECK(out(R"sh(bg-logs -f -n 10 --grep 1$ >seen & eventually grep -q 21 seen; release a
    eventually grep -q 41 seen; release b; wait $!; cat seen)sh") == "21:21\n31:41");
}

TEST_CASE_METHOD(Sandbox, "logs --grep searches attempts, streams and items") {
  finish("a", R"sh(--split --retries 1 -c 'echo "bad out"; printf "bad err" >&2; exit 1')sh");
  CHECK(out("bg-logs --grep ^bad --stderr --attempt 2 $a") == "1:bad err");
  CHECK(out("bg-logs --grep '^bad err$' --stderr $a") == "1:bad err\n1:bad err");
  out("printf '%s\\n' x y z >list");
  finish("b",
         R"sh(--each list -j 3 -c 'printf "one $1\ntwo $1"; test -e fixed || test $1 != y')sh");
  CHECK(out("bg-logs --grep '^one [yz]' -C 1 $b") ==
        "[item 2] 1:one y\n[item 2] 2-two y\n--\n[item 3] 1:one z\n[item 3] 2-two z");
  CHECK(out("bg-logs --grep ^two --item 3 $b; bg-logs --grep '^two x$' --tag $b") ==
        "2:two z\nx\t2:two x");
  CHECK(out("touch fixed; bg-wait $(bg-resume $b) >/dev/null; bg-logs --grep one --joined $b | wc "
            "-l") == "3");
}

TEST_CASE_METHOD(Sandbox, "logs --grep searches a selection of tasks") {
  finish("a", "echo found a");
  finish("b", "-c 'echo; echo found b; exit 1'");
  finish("c", "echo nothing");
  const std::string named = " | sed \"s/$a/A/; s/$b/B/\"";
  for (const std::string selection :
       {"--all", "--here", "--since 1h", "--here --since yesterday"}) {
    CHECK(out("bg-logs --grep found " + selection + named) == "[A] 1:found a\n[B] 2:found b");
  }
  CHECK(out("bg-logs --grep found --status failed" + named) == "[B] 2:found b");
  CHECK(out("bg-logs --grep found --all --json | jq -r .taskId" + named) == "A\nB");
  CHECK(out("bg-logs --errors --status failed | tail -1" + named) == "[B] found b");
  CHECK_THAT(err(1, "bg-logs --grep found --status killed"), contains("No task matches"));
  CHECK_THAT(err(1, "bg-logs --grep found --since 1h $a"), contains("--timestamps"));
}

TEST_CASE_METHOD(Sandbox, "a search reports a gap in what it was to search") {
  finish("a", "--max-output 64K --rotate seq 100000");
  CHECK_THAT(err(0, "bg-logs --grep ^99999"), contains("Gap in the output"));
  CHECK_THAT(err(0, "bg-logs --errors"), contains("Gap in the output"));
  CHECK(err(0, "bg-logs --grep ^99999 -n 5").empty());
  finish("b", "seq 1000");
  out("truncate -s 100 $BG_HOME/output/$b.output");
  CHECK_THAT(err(1, "bg-logs --grep ^1 $b"), contains("incomplete"));
}

TEST_CASE_METHOD(Sandbox, "a search refuses, by both names, what it cannot go with") {
  finish("a", "true");
  const auto [first, second] =
      GENERATE(table<std::string, std::string>({{"--errors", "--grep x"},
                                                {"--errors", "--follow"},
                                                {"--errors", "--tail 1"},
                                                {"--grep x", "--screen"},
                                                {"--follow", "--status failed"}}));
  CHECK_THAT(
      err(2, "bg-logs " + first + ' ' + second),
      contains(first.substr(0, first.find(' '))) && contains(second.substr(0, second.find(' '))));
  CHECK_THAT(err(2, "bg-logs -C 1"), contains("--context needs --grep"));
}

TEST_CASE_METHOD(Sandbox, "logs --errors finds the cause in the output of real tools") {
  using Texts = std::vector<std::string>;
  const auto [tool, wanted, unwanted] = GENERATE(table<std::string, Texts, std::string>({
      {"gcc",
       {"parse.c:6:15: error: ", "return token->length;", "‘missing_count’ undeclared"},
       "warning"},
      {"make", {"undefined reference to `load'", "*** [Makefile:4: app] Error 1"}, "-Werror"},
      {"cmake", {"CMake Error at CMakeLists.txt:7", "FindFrobnicate.cmake"}, "nosuch.h"},
      {"python",
       {"line 5, in port", "KeyError: 'port'", "RuntimeError: the settings name no port"},
       "0 errors"},
      {"pytest",
       {"test_total", "test_discount", "test_refund", "test_tax", "test_receipt", "no such order"},
       "PASSED"},
      {"tsc", {"shop.ts:2:24 - error TS2322", "TS2339", "TS2304"}, "\033"},
      {"npm", {"TypeError: Cannot read properties of undefined", "server.js:1:97"}, "route"},
      {"npm-script", {"Missing script: \"build\""}, "\033"},
      {"cargo",
       {"error[E0308]: mismatched types", "src/main.rs:2:22", "error[E0599]"},
       "Compiling"},
      {"cargo-test",
       {"test total ...", "test discount ...", "test refund ...", "test tax ...",
        "test receipt ...", "no discount"},
       "error_is_reported"},
  }));
  CAPTURE(tool);
  finish("a",
         "sh -c 'cat $0; seq -f \"cleaning up %g\" 100; exit 1' $SOURCE/tests/fixtures/failures/" +
             tool + ".log");
  for (const std::string command :
       {"bg-logs --errors", "bg-inbox --with-output --json | jq -r .outputTail"}) {
    const std::string text = out(command);
    for (const std::string& part : wanted) CHECK_THAT(text, contains(part));
    CHECK_THAT(text, !contains(unwanted));
    CHECK(text.ends_with("cleaning up 100"));
    CHECK(text.size() <= 2048);
  }
  CHECK(out("bg-logs --errors | grep -vxFf <(bg-logs --plain) | sort -u") == "…");
}

TEST_CASE_METHOD(
    Sandbox, "logs --errors looks at the last attempt, failed items, and both ends of a huge log") {
  finish(
      "a",
      R"sh(--retries 1 -c 'echo >>tries; echo "error: try $(wc -l <tries)"; seq 100; exit 1')sh");
  CHECK(out("bg-logs --errors | grep error; bg-logs --errors --attempt 1 --json | jq -r .text | "
            "grep error") == "error: try 2\nerror: try 1");
  out("seq 3 >list");
  finish("b", R"sh(--each list -c 'echo "error: in $1"; seq 100; test $1 = 2')sh");
  CHECK(out("bg-logs --errors | grep error") == "[item 1] error: in 1\n[item 3] error: in 3");
  CHECK(out("bg-logs --errors --item 2 | head -3") == "error: in 2\n…\n81");
  finish("c", R"sh(-c 'pad() { yes "$(seq -s " " 300)" | head -c $1; echo; }
    echo error: first; pad 3M; echo error: middle; pad 15M; echo error: last; pad 1M')sh");
  CHECK(out("bg-logs --errors | grep error") == "error: first\nerror: last");
  finish("d", "seq 3");
  CHECK(out("bg-logs --errors") == "1\n2\n3");
}

TEST_CASE_METHOD(Sandbox, "a flood of one kind of error hides no failed test") {
  finish("a", R"sh(-c 'for n in 1 2 3 4 5; do seq -f "ERROR pool: lost connection $n.%g" 500
    echo "--- FAIL: TestOrder$n (0.01s)"; done; seq 100; exit 1')sh");
  CHECK(out("bg-logs --errors | grep -c TestOrder") == "5");
}

TEST_CASE_METHOD(Mcp, "an agent finds one error in 5,000 lines in the outcome, or in one call") {
  finish("a", kNoisyBuild);
  CHECK_THAT(out("bg-inbox --with-output"), contains("\n| unit4900.c:7:3: error: expected"));
  CHECK_THAT(
      talk(
          R"(connect --brief; call 1 bg_wait '{"taskId":"last"}' >&7; next '.result.content[0].text')"),
      contains("error: expected a semicolon"));
  const std::string found =
      talk(R"(brief bg_logs '{"taskId":"last","grep":"error:","context":2}')");
  CHECK_THAT(found, contains("4899-compiling unit4899.c\n4900:unit4900.c:7:3: error:") &&
                        contains("; 1 matching line;"));
  CHECK(found.size() < 1024);
  CHECK_THAT(talk(R"(brief bg_logs '{"taskId":"last","grep":"nowhere"}')"),
             contains("0 matching lines"));
}

TEST_CASE_METHOD(Mcp, "bg_logs pages through matches, and gives the size of the log") {
  finish("a", "seq 100");
  const auto logs = [&](const std::string& more) {
    return talk(R"(brief bg_logs '{"taskId":"last","maxBytes":12,)" + more + "}'");
  };
  CHECK(logs(R"("grep":"5$")") ==
        "85:85\n95:95\n[completed; 10 matching lines, the last 2 shown; nextOffset 292]");
  CHECK(logs(R"("grep":"5$","tail":false)") ==
        "5:5\n15:15\n[completed; 10 matching lines, the first 2 shown; nextOffset 63]");
  CHECK(logs(R"("grep":"5$","offset":63)").starts_with("25:25\n35:35\n["));
  CHECK_THAT(logs(R"("grep":"^50$","context":9)"), contains("50:50"));
  CHECK_THAT(logs(R"("grep":"^50$","context":9,"tail":false)"), contains("50:50"));
  CHECK_THAT(logs(R"("grep":"","context":0)"), contains("part of 292 bytes"));
  CHECK_THAT(refusal("bg_logs", R"({"taskId":"last","grep":"(a"})"), contains("not closed"));
}

}  // namespace bg::test
