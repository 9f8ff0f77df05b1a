#include "tests/cli/mcp_client.hpp"

namespace bg::test {

TEST_CASE_METHOD(Sandbox, "bg-run --wait gives every byte to a reader that stalls past the cap") {
  CHECK(
      out(R"sh(bg-run -w -n flood --max-output 1M --rotate seq 2000000 | { gate read; cksum; } >sum &
    past_cap() { (($(bg-status --field bytesWritten flood || echo 0) >= 1048576)); }
    eventually past_cap; field flood status; release read; wait $!; cat sum
    (($(stat -c %s $(field flood outputPath)) <= 1048576)))sh") ==
      "running\n" + out("seq 2000000 | cksum"));
}

TEST_CASE_METHOD(Sandbox, "a reader that dies holds no task up") {
  CHECK(out(R"sh(mkfifo pipe; exec 7<>pipe
    bg-run -w -n flood --max-output 1M --rotate seq 2000000 >pipe &
    past_cap() { (($(bg-status --field bytesWritten flood || echo 0) >= 1048576)); }
    eventually past_cap; kill -KILL $!; bg-wait flood; field flood status)sh") == "completed");
}

TEST_CASE_METHOD(Sandbox, "bg-run --wait gives every item of a batch whose first is slow") {
  CHECK(out(R"sh(seq 6 >list
    bg-run -w -n all --each list -j 3 --max-output 1M --rotate \
      -c '[ $1 != 1 ] || gate first; seq $1 200000' | cksum >sum &
    past_cap() { (($(bg-status --field bytesWritten all || echo 0) >= 1048576)); }
    eventually past_cap; release first; wait $!; cat sum)sh") ==
        out("for n in {1..6}; do seq $n 200000; done | cksum"));
}

TEST_CASE_METHOD(Sandbox, "a batch has no cap unless it is given one") {
  CHECK(out(R"sh(id=$(seq 2 | bg-run --each - -c 'head -c 513M /dev/zero'); bg-wait $id
    field $id bytesWritten bytesDropped)sh") == "1075838976 0");
}

TEST_CASE_METHOD(Sandbox, "an item's output is that of its last attempt") {
  set("item", "if [ -e once$1 ]; then echo $1,12345; else touch once$1; printf $1,12; false; fi");
  CHECK(out(R"sh(printf 'a\nb\n' | bg-run -w --each - -j 2 --retries 1 -c "$item")sh") ==
        "a,12345\nb,12345");
  CHECK(out("bg-logs last; bg-logs last --item 2") == "a,12345\nb,12345\nb,12345");
  CHECK(out("bg-logs last --item 1 --attempt 1") == "a,12");
  CHECK(code("bg-logs last --item 1 --attempt 3") == 1);
}

TEST_CASE_METHOD(Sandbox, "the output of several attempts does not pass for that of one") {
  CHECK_THAT(err(0, "bg-run -w --retries 1 -c 'echo x; test -e once || ! touch once'"),
             contains("2 attempts") && contains("--attempt 2"));
  CHECK_THAT(err(0, "bg-logs last"), contains("--attempt 2"));
  CHECK(out("bg-logs --attempt 2 last 2>&1") == "x");
}

TEST_CASE_METHOD(Sandbox, "output that was not saved is marked wherever the end is told") {
  finish("first", "true");
  out("ulimit -f 1024; ended $(bg-run head -c 3M /dev/zero)");
  CHECK_THAT(out("bg-status"), contains("of output not saved"));
  CHECK_THAT(out("bg-inbox"), contains("of output not saved"));
  CHECK_THAT(err(0, "bg-wait last"), contains("of output not saved"));
}

TEST_CASE_METHOD(Sandbox, "every selection reports a gap") {
  finish("a", "--each <(seq 200) -j 1 --max-output 10k --rotate seq");
  finish("b", "--split --max-output 10k --rotate -c 'seq 9000; seq 9000 >&2'");
  for (const std::string selection : {"$a", "$a --item 1", "$a --stdout", "$b", "$b --stdout"}) {
    INFO(selection);
    CHECK(out("bg-logs --json --offset 0 " + selection + " | jq '.missingBytes > 0'") == "true");
  }
  CHECK(out("bg-logs --json $a --item 200 | jq .missingBytes") == "0");
}

TEST_CASE_METHOD(Sandbox, "paging a batch gives all of it, in order") {
  finish("a", "--each <(seq 60) -j 3 seq");
  out(R"sh(offset=0
    while bg-logs --json --offset $offset --max-bytes 500 $a >page; jq -j .text page >>all
      next=$(jq .nextOffset page); ((next > offset)); do offset=$next; done
    for n in {1..60}; do seq $n; done | cmp - all)sh");
}

TEST_CASE_METHOD(Sandbox, "a batch that is cleaned away under its reader does not read as whole") {
  finish("a", "--each <(seq 100) -j 2 printf '%030000d\\n'");
  const std::string follow = GENERATE("", "-f");
  const std::string seen =
      out("{ code=0; bg-logs $a " + follow + R"sh( || code=$?; echo $code >code; } |
      { head -c 1 >/dev/null; bg-clean --all --force; wc -l; }; cat code)sh");
  CHECK((seen == "100\n0" || seen.ends_with("\n1")));
}

TEST_CASE_METHOD(Sandbox, "a cut log leaves no colour on in a terminal") {
  finish("a", R"sh(printf '\033[31mred\nstill red\n')sh");
  CHECK_THAT(out("on_terminal \"bg-logs $a\""), contains("\033[0m") || contains("\033[m"));
  CHECK(out("bg-logs $a") == "\033[31mred\nstill red");
}

TEST_CASE_METHOD(Mcp, "mcp gives a batch's output by item, in the order of the list") {
  CHECK_THAT(
      talk(
          R"sh(brief bg_run '{"command":"[ $1 = b ] || gate b; echo of $1; [ $1 = a ] || release b",)sh"
          R"sh("each":["a","b"],"jobs":2,"waitSeconds":30}')sh"),
      contains("| [a] of a\n| [b] of b"));
}

}  // namespace bg::test
