#include "tests/support/sandbox.hpp"

namespace bg::test {

TEST_CASE_METHOD(Sandbox, "a file or pipe that is redirected to bg-run reaches the task") {
  set("shell", GENERATE("bash", "dash", "zsh"));
  out("printf 'b\\na\\n' >in");
  CHECK(out("$shell -c 'bg-run -w sort <in >out; cat out'") == "a\nb");
  CHECK(out("$shell -c 'echo x | bg-run -w cat; true'") == "x");
  CHECK(out("$shell -c 'timeout 99 bg-run -w sort <in; echo x | timeout 99 bg-run -w cat; true'") ==
        "a\nb\nx");
  CHECK(out(R"sh($shell -c 'bg-run -w --grid n=1,2 -c "head -1" <in
    bg-run -w --each - -c "cat; echo \$1" <in; bg-run -w --each /dev/stdin -c cat <in; true')sh") ==
        "b\nb\nb\na");
  // dash makes a here-document its own input, which looks the same as that of a loop.
  CHECK(out("[ $shell != dash ] || export take='--stdin -'; $shell -c 'bg-run -w $take cat "
            "<<END\nhere\nEND\ntrue'") == "here");
  CHECK(out("$shell -c 'seq 500000 | bg-run -w cksum; true'") == out("seq 500000 | cksum"));
}

TEST_CASE_METHOD(Sandbox, "a loop keeps the lines that bg-run only inherits") {
  set("shell", GENERATE("bash", "dash", "zsh"));
  set("loop", "while read -r n; do bg-run -w cat; timeout 99 bg-run -w cat; echo $n; done");
  CHECK(out(R"sh(seq 3 >in; $shell -c "$loop <in" | xargs)sh") == "1 2 3");
  CHECK(out(R"sh($shell -c "seq 3 | $loop" | xargs)sh") == "1 2 3");
}

TEST_CASE_METHOD(Sandbox, "a pipe that stays open holds up no launch, and no task's end") {
  CHECK(out(R"sh(mkfifo open; exec 7<>open; id=$(bg-run head -1 <open); echo late >&7
    bg-wait $id; bg-logs $id; bg-run -w echo unread <open)sh") == "late\nunread");
}

TEST_CASE_METHOD(Sandbox, "a hook can launch a task that does not want its input") {
  finish("a",
         "--on-complete 'exec bg-run -n next --retries 1 -c \"test -e once || ! touch once\"' "
         "true");
  CHECK(out("eventually is $a notified true; bg-wait next; field next attempt") == "2");
}

TEST_CASE_METHOD(Sandbox, "every attempt and rerun gets the same input, or is not made") {
  set("twice", "cat; test -e once || ! touch once");
  CHECK(
      out(R"sh(echo file >in; bg-run -w --retries 1 -c "$twice" <in; bg-run -w --rerun last)sh") ==
      "file\nfile\nfile");
  CHECK(out(R"sh(rm once; echo pipe | bg-run -w --retries 1 -c "$twice" || echo $?)sh") ==
        "pipe\n1");
  CHECK_THAT(out("field last attempt error"), contains("1 ") && contains("--stdin -"));
  CHECK_THAT(err(125, "bg-run --rerun last"), contains("--stdin -"));
  CHECK_THAT(err(1, "bg-resume last"), contains("--stdin -"));
  CHECK(out("echo anew | bg-run -w --rerun last") == "anew");
}

TEST_CASE_METHOD(Sandbox, "a task that waits keeps its file, whatever becomes of the name") {
  CHECK(out("echo kept >in; id=$(bg-run --hold cat <in); rm in; bg-edit $id --release; bg-wait "
            "$id; bg-logs $id") == "kept");
}

}  // namespace bg::test
